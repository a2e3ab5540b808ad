"""Between a case in the scene and what its study's folder keeps of it."""

from typing import Any

import numpy as np

from cardiacmr.mrml.cases.case import Case
from cardiacmr.mrml.cases.undo import History
from cardiacmr.mrml.scene.drafts import Draft, DraftResult
from cardiacmr.mrml.scene.own_segments import add_own_segments, own_segments_of
from cardiacmr.mrml.scene.result import BEFORE_THRESHOLD, Result
from cardiacmr.mrml.scene.state import CaseState
from cardiacmr.mrml.worklist.loading import LoadedStack
from cardiacmr.results import Results
from cardiacmr.study import Segmentation


def draft_of(case: Case, prior: str) -> Draft | None:
    """None where the case has no result that can be read."""
    if not (case.history.present and (shown := case.result)):
        return None
    images, myocardium = case.images, case.node.GetNodeReference("myocardium")
    before_threshold = shown.node.GetNodeReference(BEFORE_THRESHOLD)

    def drafted(result: Result) -> DraftResult:
        own = tuple(own_segments_of(result, images))
        return DraftResult(result.content(images), own, result.segmentation is myocardium, result.node is before_threshold)

    kept = [each for each in case.results if each is not shown and each.lies_on(images)]
    return Draft(tuple(map(drafted, [*kept, shown])), prior, _ranges_in(case.analysis.results) if case.analysis else None)


def restore(case: Case, loaded: LoadedStack) -> None:
    """Give a new case the folder's result, or else the reader's draft, with its corrections and its method."""
    draft = loaded.draft
    if draft:
        _restore_results(case, draft, loaded.segmentation)
    else:
        case.add_result(loaded.segmentation)
    case.correct(loaded.corrections)
    ranges, basis = _ranges_in(loaded.stored.results), loaded.stored_corrections
    if draft and draft.ranges:
        ranges, basis = draft.ranges, loaded.corrections
    stored_ranges = ranges | {"basis": case.range_basis(basis)}
    CaseState.change(case.node, stored_ranges=stored_ranges, prior=draft.prior if draft else "", **loaded.method)
    case.history = History(case)


def _restore_results(case: Case, draft: Draft, stored: Segmentation) -> None:
    before_threshold = None
    for each in draft.results:
        method = each.content.state.method
        result = case.add_result(stored if method == stored.method else Segmentation(np.zeros_like(stored.labels), method))
        result.restore(case.images, each.content)
        add_own_segments(result, case.images, each.own_segments)
        if each.is_myocardium:
            case.node.SetNodeReferenceID("myocardium", result.segmentation.GetID())
        if each.is_before_threshold:
            before_threshold = result.node.GetID()
    result.node.SetNodeReferenceID(BEFORE_THRESHOLD, before_threshold)


def _ranges_in(results: Results) -> dict[str, Any]:
    return {"normal_ranges": results["normal_ranges"], "normal_ranges_note": results["normal_ranges_note"]}
