"""Segments that the reader added under names of their own. They change no number, and are kept with the reader's work."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cardiacmr.editing.segments import as_text, from_text
from cardiacmr.mrml.scene.images import Images
from cardiacmr.mrml.scene.result import Result
from cardiacmr.mrml.scene.segments import find_segment, mask_of, new_segment


class OwnSegment(NamedTuple):
    """`mask` is packed by `segments.as_text`."""

    phase: int
    id: str
    name: str
    colour: tuple[float, ...]
    mask: str | None


def own_segments_of(result: Result, images: Images) -> Iterator[OwnSegment]:
    for phase, (frame, keys) in enumerate(zip(result.frames(images), result.state.digests, strict=True)):
        for each in (each for each in frame.GetSegmentIDs() if each not in keys):
            if each not in (find_segment(frame, key) for key in keys):
                segment = frame.GetSegment(each)
                mask = as_text(mask_of(segment, images.grid, images.shape[1:]))
                yield OwnSegment(phase, each, segment.GetName(), segment.GetColor(), mask)


def add_own_segments(result: Result, images: Images, segments: Iterable[OwnSegment]) -> None:
    for phase, segment_id, name, colour, text in segments:
        if (mask := from_text(text, images.shape[1:])) is not None:
            result.frames(images)[phase].AddSegment(new_segment(name, colour, mask, images.grid), segment_id)
    result.write(images, {})
