"""One run of a method: its segmentation nodes, and what is needed to tell whether the reader has edited them."""

from dataclasses import asdict
from typing import Any

import numpy as np
import slicer

from cardiacmr.errors import InputError
from cardiacmr.measure.results import plain
from cardiacmr.mrml import segments
from cardiacmr.mrml.nodes import add_node, file_under, parent_item, read_state, referenced, remove_node, write_state
from cardiacmr.mrml.segments import ENDO, EPI, GREY_ZONE, LABELMAP, MVO, SCAR, Masks
from cardiacmr.mrml.volumes import VOLUME, Images, fill_volume
from cardiacmr.study import Notice, Segmentation, wall_of

_NAME = "CardiacMR result"
_FILL_OPACITIES = {EPI: 0.0, ENDO: 0.0, segments.RV: 0.0, GREY_ZONE: 0.7, SCAR: 0.6, MVO: 1.0}


class Result:
    """Wraps a hidden node that refers to the segmentation, its sequence and any probability map."""

    def __init__(self, node: Any) -> None:
        self.node = node
        self.changed: set[str] = set()  # the segments that differed from the method's at the last `read`
        self._read: dict[int, tuple[Any, np.ndarray, np.ndarray | None, set[str]]] = {}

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
        write_state(result.node, grid=images.grid.tolist(), shape=images.shape)
        result.store(images, keys, found)
        if images.sequence:
            images.browser.AddProxyNode(node, result.sequence, False)
            images.browser.SetSaveChanges(result.sequence, True)
        node.CreateDefaultDisplayNodes()
        display = node.GetDisplayNode()
        display.SetSliceIntersectionThickness(2)
        for key in keys:
            display.SetSegmentOpacity2DFill(key, _FILL_OPACITIES[key])
            display.SetSegmentOpacity2DOutline(key, float(key != GREY_ZONE))
        file_under(parent_item(images.volume), node)
        return result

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
        contours = f"contours ({read_state(self.node)['method']})"
        nodes = {contours: self.segmentation, f"{contours} sequence": self.sequence, "scar probability": self.probability}
        return {name: node for name, node in nodes.items() if node}

    @property
    def exists(self) -> bool:
        return bool(self.segmentation and (self.sequence or len(read_state(self.node)["digests"]) == 1))

    def store(self, images: Images, keys: tuple[str, ...], found: Segmentation) -> None:
        """Replace these segments by what a method found."""
        digests, grid = read_state(self.node).get("digests") or [{} for _ in found.labels], images.grid
        for phase, frame in enumerate(self._frame_nodes(len(found.labels))):
            masks = segments.masks_of(found.labels[phase])
            masks[GREY_ZONE] = np.zeros_like(masks[ENDO]) if found.grey_zone is None else found.grey_zone[phase].astype(bool)
            _overwrite(frame, {key: masks[key] for key in keys}, grid)
            digests[phase] |= {key: segments.digest(masks[key]) for key in keys}
        write_state(
            self.node,
            method=found.method,
            parameters=plain(found.parameters),
            warnings=plain([asdict(notice) for notice in found.warnings]),
            edited=found.edited,
            digests=digests,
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
            [(each, segment.GetName(), _age(segment)) for each in frame.GetSegmentIDs() for segment in [frame.GetSegment(each)]]
            for frame in self._frames(len(images.frames))
        ]

    def read(self, images: Images) -> Segmentation:
        """The segmentation as it is now. Only the phases that changed since the last call are read again."""
        state = read_state(self.node)
        if tuple(state["shape"]) != images.shape or not np.allclose(state["grid"], images.grid, atol=1e-3):
            raise InputError("The study was moved, rescaled or cropped after this result was made. Undo that, or analyse again.")
        for phase, signature in enumerate(self.signature(images)):
            stamp = signature, state["digests"][phase]
            if phase not in self._read or self._read[phase][0] != stamp:
                masks = self.masks(images, phase)
                changed = {key for key, mask in masks.items() if segments.digest(mask) != state["digests"][phase][key]}
                if EPI in changed:  # the editor's default mode cuts whatever is painted out of the other segments
                    masks[EPI] = segments.filled(masks[EPI] | (masks[ENDO] & masks[EPI].any((1, 2), keepdims=True)))
                labels = segments.labels_of(masks)
                grey_zone = masks[GREY_ZONE] & wall_of(labels) if GREY_ZONE in masks else None
                self._read[phase] = stamp, labels, grey_zone, changed
        _, labels_by_phase, grey_zones, changes = zip(*self._read.values(), strict=True)
        self.changed = set().union(*changes)
        return Segmentation(
            np.stack(labels_by_phase),
            state["method"],
            state["parameters"],
            tuple(Notice(**notice) for notice in state["warnings"]),
            None if grey_zones[0] is None else np.stack(grey_zones),
            None if self.probability is None else images.voxels_of(self.probability)[None].copy(),
            state["edited"] or bool(self.changed),
        )

    def holds_work(self, images: Images) -> bool:
        """Whether removing it would lose something that the reader did, such as an edit or a segment of their own."""
        try:
            self.read(images)
        except InputError:
            return True
        ours = len(read_state(self.node)["digests"][0])
        return bool(self.changed) or any(len(present) != ours for present in self.signature(images))

    def masks(self, images: Images, phase: int) -> Masks:
        frame, grid, shape, masks = self._frames(len(images.frames))[phase], images.grid, images.shape[1:], {}
        frame.CreateRepresentation(LABELMAP)
        for key in read_state(self.node)["digests"][phase]:
            segment = frame.GetSegment(segments.find_segment(frame, key))
            image, value = (segment.GetRepresentation(LABELMAP), segment.GetLabelValue()) if segment else (None, 0)
            masks[key] = segments.read_mask(image, value, grid, shape)
        return masks

    def write(self, images: Images, phase: int, masks: Masks) -> None:
        """An edit of one phase."""
        _overwrite(self._frame_nodes(len(images.frames))[phase], masks, images.grid)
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

    def _frames(self, phases: int) -> list[Any]:
        """The `vtkSegmentation` of each phase."""
        return [node.GetSegmentation() for node in self._frame_nodes(phases)]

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


def _overwrite(node: Any, masks: Masks, grid: np.ndarray) -> None:
    """Into a copy, which ends the Segment Editor's history: undoing an earlier stroke would take this change back too."""
    copy = slicer.vtkSegmentation()
    copy.DeepCopy(node.GetSegmentation())
    segments.write_masks(copy, masks, grid)
    node.SetAndObserveSegmentation(copy)


def _age(segment: Any) -> int:
    image = segment.GetRepresentation(LABELMAP)
    return int(image.GetMTime()) if image else 0
