"""One run of a method: its segmentation nodes, and what is needed to tell whether the reader has edited them."""

from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
import slicer

from cardiacmr.editing import segments
from cardiacmr.editing.segments import ENDO, EPI, GREY_ZONE, MVO, PAPILLARY, RV, SCAR, Masks
from cardiacmr.errors import InputError
from cardiacmr.measure.assembly import plain
from cardiacmr.mrml.scene.images import VOLUME, Images, fill_volume
from cardiacmr.mrml.scene.nodes import add_node, file_under, parent_item, referenced, remove_node
from cardiacmr.mrml.scene.segments import LABELMAP, find_segment, mask_of, write_masks
from cardiacmr.mrml.scene.state import ResultState
from cardiacmr.study import Label, Notice, Segmentation, wall_of

_NAME = "CardiacMR result"
BEFORE_THRESHOLD = "before threshold"
_FILL_OPACITIES = {GREY_ZONE: 0.7, SCAR: 0.6, MVO: 1.0, PAPILLARY: 0.5}


class Content(NamedTuple):
    """All of a result that corrections change."""

    state: ResultState
    packed: tuple[dict[str, bytes], ...]
    before_threshold: Any


class _Phase(NamedTuple):
    stamp: Any
    labels: np.ndarray
    extras: Masks
    changed: set[str]
    packed: dict[str, bytes]


class Result:
    """Wraps a hidden node that refers to the segmentation, its sequence and any probability map."""

    def __init__(self, node: Any) -> None:
        self.node = node
        self.changed: set[str] = set()  # the segments that differed from the method's at the last `read`
        self._read: dict[int, _Phase] = {}

    @classmethod
    def create(cls, images: Images, keys: tuple[str, ...], found: Segmentation) -> "Result":
        result = cls(add_node("vtkMRMLScriptedModuleNode", _NAME))
        node = add_node("vtkMRMLSegmentationNode", f"{images.name} contours ({found.method})")
        node.SetReferenceImageGeometryParameterFromVolumeNode(images.volume)
        result.node.SetNodeReferenceID("segmentation", node.GetID())
        if images.sequence:
            sequence = add_node("vtkMRMLSequenceNode", f"{node.GetName()} sequence")
            sequence.SetIndexName(images.sequence.GetIndexName())
            sequence.SetIndexUnit(images.sequence.GetIndexUnit())
            sequence.SetIndexType(images.sequence.GetIndexType())
            for phase in range(len(images.frames)):
                sequence.SetDataNodeAtValue(node, images.sequence.GetNthIndexValue(phase))
            result.node.SetNodeReferenceID("sequence", sequence.GetID())
        ResultState.change(result.node, grid=images.grid.tolist(), shape=images.shape)
        result.store(images, keys, found)
        if images.sequence:
            images.browser.AddProxyNode(node, result.sequence, False)
            images.browser.SetSaveChanges(result.sequence, True)
        node.CreateDefaultDisplayNodes()
        node.GetDisplayNode().SetSliceIntersectionThickness(2)
        result._style(keys)
        file_under(parent_item(images.volume), node)
        return result

    def _style(self, keys: tuple[str, ...]) -> None:
        display = self.segmentation.GetDisplayNode()
        with slicer.util.NodeModify(display):  # or the views would be updated for each value
            for key in keys:
                display.SetSegmentOpacity2DFill(key, _FILL_OPACITIES.get(key, 0.0))
                display.SetSegmentOpacity2DOutline(key, float(key not in (GREY_ZONE, PAPILLARY)))

    @property
    def state(self) -> ResultState:
        return ResultState.of(self.node)

    @property
    def keys(self) -> tuple[str, ...]:
        """Our segments."""
        return tuple(self.state.digests[0])

    @property
    def segmentation(self) -> Any:
        """The node that the views and the Segment Editor show."""
        return self.node.GetNodeReference("segmentation")

    @property
    def sequence(self) -> Any:
        """The segmentation of every phase; None for a study of one phase."""
        return self.node.GetNodeReference("sequence")

    @property
    def probability(self) -> Any:
        return self.node.GetNodeReference("probability")

    @property
    def named_nodes(self) -> dict[str, Any]:
        """Its nodes, by what follows the study's name in theirs."""
        contours = f"contours ({self.state.method})"
        nodes = {contours: self.segmentation, f"{contours} sequence": self.sequence, "scar probability": self.probability}
        return {name: node for name, node in nodes.items() if node}

    @property
    def exists(self) -> bool:
        return bool(self.segmentation and (self.sequence or len(self.state.digests) == 1))

    def store(self, images: Images, keys: tuple[str, ...], found: Segmentation) -> None:
        """Replace these segments by what a method found."""
        digests, grid = [dict(each) for each in self.state.digests] or [{} for _ in found.labels], images.grid
        contour_digests: dict[str, list[list[int]]] = {key: [] for key in keys if key in (ENDO, EPI, RV)}
        for phase, frame in enumerate(self._frame_nodes(len(found.labels))):
            masks = segments.masks_of(found.labels[phase])
            masks[GREY_ZONE] = np.zeros_like(masks[ENDO]) if found.grey_zone is None else found.grey_zone[phase].astype(bool)
            _overwrite(frame, {key: masks[key] for key in keys}, grid)
            digests[phase] |= {key: segments.digest(masks[key]) for key in keys}
            for key, by_phase in contour_digests.items():
                by_phase.append([*map(segments.digest, masks[key])])
        for key, by_phase in contour_digests.items():
            self.store_contour_digests(key, np.array(by_phase))
        ResultState.change(
            self.node,
            method=found.method,
            parameters=plain(found.parameters),
            warnings=plain([asdict(notice) for notice in found.warnings]),
            edited=found.edited,
            digests=digests,
            core=segments.as_text(found.core),
            remote=segments.as_text(found.remote),
        )
        remove_node(self.probability)
        if found.scar_probability is not None:
            volume = add_node(VOLUME, f"{images.name} scar probability")
            fill_volume(volume, found.scar_probability[0].astype(np.float32), grid)
            file_under(parent_item(images.volume), volume)
            self.node.SetNodeReferenceID("probability", volume.GetID())

    def signature(self, images: Images) -> list[Any]:
        """Per phase, something that changes with each edit."""
        return [
            [
                (each, segment.GetName(), _modified_time(segment))
                for each in frame.GetSegmentIDs()
                for segment in [frame.GetSegment(each)]
            ]
            for frame in self.frames(images)
        ]

    def read(self, images: Images) -> Segmentation:
        """The segmentation as it is now."""
        state, phases = self.state, self._phases(images)
        thresholds = state.corrections.get("slice_thresholds")
        extras = {key: np.stack([phase.extras[key] for phase in phases]) for key in phases[0].extras}
        return Segmentation(
            np.stack([phase.labels for phase in phases]),
            state.method,
            {**state.parameters, **({"thresholds_set_for_slices": thresholds} if thresholds else {})},
            tuple(Notice(**notice) for notice in state.warnings),
            extras.get(GREY_ZONE),
            None if self.probability is None else images.voxels_of(self.probability)[None].copy(),
            state.edited or bool(self.changed or state.corrections.get("shares")),
            core=segments.from_text(state.core, images.shape),
            remote=segments.from_text(state.remote, images.shape),
            papillary=extras.get(PAPILLARY),
        )

    def lies_on(self, images: Images) -> bool:
        state = self.state
        return tuple(state.shape) == images.shape and np.allclose(state.grid, images.grid, atol=1e-3)

    def _phases(self, images: Images) -> list[_Phase]:
        """Only those that changed since the last call are read again."""
        state = self.state
        if not self.lies_on(images):
            raise InputError("The study was moved, rescaled or cropped after this result was made. Undo that, or analyse again.")
        for phase, signature in enumerate(self.signature(images)):
            stamp = signature, state.digests[phase]
            if phase not in self._read or self._read[phase].stamp != stamp:
                masks = self.masks(images, phase)
                changed = {key for key, mask in masks.items() if segments.digest(mask) != state.digests[phase][key]}
                packed = {key: segments.packed(mask) for key, mask in masks.items()}
                if EPI in changed:
                    masks[EPI] = segments.whole_epicardium(masks)
                labels = segments.labels_of(masks)
                extras = {GREY_ZONE: masks[GREY_ZONE] & wall_of(labels)} if GREY_ZONE in masks else {}
                extras |= {PAPILLARY: masks[PAPILLARY] & (labels == Label.CAVITY.value)} if PAPILLARY in masks else {}
                self._read[phase] = _Phase(stamp, labels, extras, changed, packed)
        self.changed = set().union(*(phase.changed for phase in self._read.values()))
        return list(self._read.values())

    def content(self, images: Images) -> Content:
        packed = tuple(phase.packed for phase in self._phases(images))
        return Content(self.state, packed, self.node.GetNodeReference(BEFORE_THRESHOLD))

    def restore(self, images: Images, content: Content) -> None:
        changes: dict[int, dict[str, np.ndarray | None]] = {}
        for phase, (now, then) in enumerate(zip(self.content(images).packed, content.packed, strict=True)):
            for key in (key for key in now | then if now.get(key) != then.get(key)):
                changes.setdefault(phase, {})[key] = segments.unpacked(then[key], images.shape[1:]) if key in then else None
        added = tuple(key for key in content.packed[0] if key not in self.keys)
        content.state.write(self.node)
        self.write(images, changes)
        self._style(added)

    def each_phase(self, images: Images) -> Iterator[Masks]:
        shape = images.shape[1:]
        for phase in self._phases(images):
            yield {key: segments.unpacked(mask, shape) for key, mask in phase.packed.items()}

    def through_beat(self, images: Images, key: str) -> np.ndarray:
        """One segment, as (phase, slice, row, column)."""
        shape = images.shape[1:]
        return np.stack([segments.unpacked(phase.packed[key], shape) for phase in self._phases(images)])

    def corrected(self, key: str, masks: np.ndarray) -> np.ndarray:
        """Per (phase, slice), whether the reader changed this contour in that very image."""
        return np.asarray(self._contour_digests(key) != [[*map(segments.digest, phase)] for phase in masks])

    def mark_propagated(self, key: str, index: int, masks: Mapping[int, np.ndarray]) -> None:
        """These phases of a slice only followed an edit, so a later edit may change them again."""
        digests = self._contour_digests(key).copy()
        digests[list(masks), index] = [*map(segments.digest, masks.values())]
        self.store_contour_digests(key, digests)

    def _contour_digests(self, key: str) -> np.ndarray:
        return np.frombuffer(b64decode(self.state.contour_digests[key]), "<u4").reshape(self.state.shape[:2])

    def store_contour_digests(self, key: str, digests: np.ndarray) -> None:
        text = b64encode(digests.astype("<u4").tobytes()).decode()
        ResultState.change(self.node, contour_digests={**self.state.contour_digests, key: text})

    def derive(self, images: Images, key: str, masks: np.ndarray | None) -> None:
        """Add, replace or remove a segment of every phase that follows from the others, and so is no edit."""
        digests, is_new = [dict(each) for each in self.state.digests], key not in self.keys
        for phase, own in enumerate(digests):
            if masks is None:
                own.pop(key, None)
            else:
                own[key] = segments.digest(masks[phase])
        ResultState.change(self.node, digests=digests)
        self.write(images, {phase: {key: None if masks is None else masks[phase]} for phase in range(len(digests))})
        self._style((key,) if is_new else ())

    def holds_work(self, images: Images) -> bool:
        """Whether removing it would lose something that the reader did, such as an edit or a segment of their own."""
        try:
            self.read(images)
        except InputError:
            return True
        ours = len(self.keys)
        return bool(self.changed or self.state.corrections.get("shares")) or any(
            len(present) != ours for present in self.signature(images)
        )

    def masks(self, images: Images, phase: int) -> Masks:
        frame, grid, shape = self.frames(images)[phase], images.grid, images.shape[1:]
        frame.CreateRepresentation(LABELMAP)
        return {key: mask_of(frame.GetSegment(find_segment(frame, key)), grid, shape) for key in self.state.digests[phase]}

    def write(self, images: Images, changes: Mapping[int, Mapping[str, np.ndarray | None]]) -> None:
        """An edit of some phases. None removes a segment."""
        frames, grid = self._frame_nodes(len(images.frames)), images.grid
        for phase, masks in changes.items():
            _overwrite(frames[phase], masks, grid)
        (self.sequence or self.segmentation).StorableModified()
        if images.browser:  # in a reopened scene the proxy is a copy, whose next edit would undo this one
            slicer.modules.sequences.logic().UpdateProxyNodesFromSequences(images.browser)

    def remove(self) -> None:
        if self.sequence and (browser := slicer.modules.sequences.logic().GetFirstBrowserNodeForSequenceNode(self.sequence)):
            proxy = browser.GetProxyNode(self.sequence)
            browser.RemoveSynchronizedSequenceNode(self.sequence.GetID())
            remove_node(proxy)
            if not browser.GetMasterSequenceNode():  # the study was deleted before
                remove_node(browser)
        for node in [
            *(node for role in ("segmentation", "sequence", "probability") for node in referenced(self.node, role)),
            self.node,
        ]:
            remove_node(node)

    def frames(self, images: Images) -> list[Any]:
        """The `vtkSegmentation` of each phase."""
        return [node.GetSegmentation() for node in self._frame_nodes(len(images.frames))]

    def _frame_nodes(self, phases: int) -> list[Any]:
        sequence = self.sequence
        nodes = [sequence.GetNthDataNode(n) for n in range(sequence.GetNumberOfDataNodes())] if sequence else [self.segmentation]
        if len(nodes) != phases:
            raise InputError("The study and its segmentation no longer have the same phases. Analyse again.")
        return nodes


def remove_deleted_results() -> None:
    """Of a result whose segmentation was deleted, remove the rest. Its browser would make a new one from the sequence."""
    for node in slicer.util.getNodesByClass("vtkMRMLScriptedModuleNode"):
        if (node.GetName() or "").startswith(_NAME) and not Result(node).segmentation:
            Result(node).remove()


def _overwrite(node: Any, masks: Mapping[str, np.ndarray | None], grid: np.ndarray) -> None:
    """Into a copy, which ends the Segment Editor's history: undoing an earlier stroke would take this change back too."""
    copy = slicer.vtkSegmentation()
    copy.DeepCopy(node.GetSegmentation())
    for key in (key for key, mask in masks.items() if mask is None and copy.GetSegment(key)):
        copy.RemoveSegment(key)
    write_masks(copy, {key: mask for key, mask in masks.items() if mask is not None}, grid)
    node.SetAndObserveSegmentation(copy)


def _modified_time(segment: Any) -> int:
    image = segment.GetRepresentation(LABELMAP)
    return int(image.GetMTime()) if image else 0
