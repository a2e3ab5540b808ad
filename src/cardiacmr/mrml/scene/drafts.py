"""A result with all of a reader's edits as a file, so that work on a worklist's study outlasts the scene."""

import json
from base64 import b64decode, b64encode
from typing import NamedTuple

from cardiacmr.errors import InputError
from cardiacmr.mrml.scene.own_segments import OwnSegment
from cardiacmr.mrml.scene.result import Content
from cardiacmr.mrml.scene.state import FORMAT_VERSION, ResultState


class Draft(NamedTuple):
    """`basis` is a digest of the folder's label file when the draft was saved. `prior` is the case's."""

    content: Content
    basis: str
    prior: str
    own_segments: tuple[OwnSegment, ...]

    def as_bytes(self) -> bytes:
        masks = [{key: b64encode(mask).decode() for key, mask in phase.items()} for phase in self.content.packed]
        stored = {"state": vars(self.content.state), "masks": masks, "basis": self.basis, "prior": self.prior}
        return json.dumps({"format_version": FORMAT_VERSION, **stored, "own_segments": self.own_segments}).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Draft":
        try:
            stored = json.loads(content)
            if stored["format_version"] <= FORMAT_VERSION:
                masks = tuple({key: b64decode(text) for key, text in phase.items()} for phase in stored["masks"])
                own = tuple(OwnSegment(*each) for each in stored.get("own_segments", ()))
                return cls(Content(ResultState(**stored["state"]), masks, None), stored["basis"], stored["prior"], own)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError("The reader's saved contours in this study's folder are damaged. Put a copy back.") from None
        raise InputError("This study was read with a newer version of CardiacMR. Update the extension to work on it.")
