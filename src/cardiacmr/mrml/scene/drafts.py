"""A stack's results with all of a reader's edits as a file, so that work on a worklist's study outlasts the scene."""

import json
from base64 import b64decode, b64encode
from typing import Any, NamedTuple

from cardiacmr.errors import InputError
from cardiacmr.mrml.scene.own_segments import OwnSegment
from cardiacmr.mrml.scene.result import Content
from cardiacmr.mrml.scene.state import FORMAT_VERSION, ResultState


class DraftResult(NamedTuple):
    """One result.

    Attributes:
        is_myocardium: whether the next scar analysis keeps its contours.
        is_before_threshold: whether the result on show is the reader's threshold in its place.
    """

    content: Content
    own_segments: tuple[OwnSegment, ...]
    is_myocardium: bool
    is_before_threshold: bool

    def as_json(self) -> dict[str, Any]:
        masks = [{key: b64encode(mask).decode() for key, mask in phase.items()} for phase in self.content.packed]
        return self._asdict() | {"content": {"state": vars(self.content.state), "masks": masks}}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "DraftResult":
        masks = tuple({key: b64decode(text) for key, text in phase.items()} for phase in stored["content"]["masks"])
        content = Content(ResultState(**stored["content"]["state"]), masks, None)
        own = tuple(OwnSegment(*each) for each in stored["own_segments"])
        return cls(content, own, stored["is_myocardium"], stored["is_before_threshold"])


class Draft(NamedTuple):
    """A case as the reader left it.

    Attributes:
        results: those that were kept, and last the one on show.
        prior: the case's.
        ranges: the normal ranges in force. An anonymous study keeps no age or sex from which they could be found again.
        basis: a digest of the folder's label file when the draft was saved.
    """

    results: tuple[DraftResult, ...]
    prior: str
    ranges: dict[str, Any] | None
    basis: str = ""

    def as_bytes(self) -> bytes:
        stored = self._asdict() | {"results": [each.as_json() for each in self.results]}
        return json.dumps({"format_version": FORMAT_VERSION, **stored}).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Draft":
        try:
            stored = json.loads(content)
            if stored.pop("format_version") <= FORMAT_VERSION:
                return cls(**stored | {"results": tuple(map(DraftResult.from_json, stored["results"]))})
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError("The reader's saved contours in this study's folder are damaged. Put a copy back.") from None
        raise InputError("This study was read with a newer version of CardiacMR. Update the extension to work on it.")
