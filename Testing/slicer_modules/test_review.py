"""The reader's word: ticks, scores, the findings' text, the signature, and the small edits of scar."""

import json
from dataclasses import replace

import numpy as np
import pytest
import slicer
from scipy import ndimage

from cardiacmr.editing.segments import ENDO
from cardiacmr.errors import InputError
from cardiacmr.mrml.cases import cine as cine_module
from cardiacmr.mrml.export import prepare_export
from cardiacmr.results.analysis import Analysis
from cardiacmr.study import Label, Notice, Segmentation, no_progress, scar_of

from .slicer_host.application import user
from .steps import give_name, ras_of, reopen, score, tick

CHECK = Notice("uncertain_contour", "The border is indistinct.", slice=4, phase=2)


@pytest.fixture
def flagged(host, red_view, cine_panel, examination):
    case = cine_panel.logic.add(examination[0].study, "Heart")
    case.adopt(Analysis("cine", case.study(), Segmentation(examination[0].labels, "dp", warnings=(CHECK,)), {}))
    host.settle()
    return case


@pytest.fixture
def signed(host, cine_panel, flagged):
    give_name(host, cine_panel)
    tick(host, cine_panel)
    host.click(cine_panel.signing.button)
    return flagged


def findings(panel):
    return panel.findings.text.plainText


def test_a_study_is_signed_only_with_a_name_and_no_open_check(host, cine_panel, flagged):
    assert "provisional" in findings(cine_panel)
    give_name(host, cine_panel)
    assert not cine_panel.signing.button.enabled
    phase = flagged.images.phase
    tick(host, cine_panel)
    assert flagged.images.phase == phase
    assert "provisional" not in findings(cine_panel)
    host.click(cine_panel.signing.button)
    review = flagged.reading.review
    assert (review.status, review.reader, review.signed_text) == ("signed", "Reader 1", findings(cine_panel))
    assert "no legal signature" in cine_panel.findings.status.text


def test_signed_numbers_outlast_a_release_that_measures_otherwise(host, cine_panel, signed, monkeypatch, tmp_path):
    before, text, measure = signed.analysis.results, findings(cine_panel), cine_module.measure_cine
    monkeypatch.setattr(cine_module, "measure_cine", lambda *given: measure(*given) | {"lv_ef_percent": 1.0})
    reopen(host, tmp_path)
    assert (cine_panel.case.analysis.results, findings(cine_panel)) == (before, text)
    assert cine_panel.case.reading.review.status == "signed"
    cine_panel.case.change(height_cm=180.0, weight_kg=80.0)
    assert cine_panel.case.current().results["lv_ef_percent"] == 1


@pytest.mark.parametrize("edit", ["base", "score", "text", "untick", "analyse"])
def test_any_edit_reopens_a_signed_study(host, cine_panel, signed, edit):
    match edit:
        case "base":
            signed.exclude_slice("base")
        case "score":
            score(host, cine_panel, 3, "akinetic")
        case "text":
            cine_panel.findings.text.plainText = "Mine."
        case "untick":
            tick(host, cine_panel)
        case "analyse":
            signed.adopt(signed.analysis)
    host.settle()
    assert (signed.reading.review.status, signed.reading.review.reader) == ("in_progress", "")


def test_the_text_follows_a_score_and_a_tick(host, cine_panel, flagged):
    score(host, cine_panel, 8, "akinetic")
    host.click(cine_panel.findings.ticks["thrombus"])
    assert flagged.reading.review.wall_motion == {8: "akinetic"}
    assert "akinesia of the mid anteroseptal wall" in findings(cine_panel)
    assert "thrombus" in findings(cine_panel)


def test_the_readers_text_is_kept_when_numbers_change_and_said_to_be_outdated(host, cine_panel, flagged, tmp_path):
    give_name(host, cine_panel)
    tick(host, cine_panel)
    user.write(cine_panel.findings.text, "<b>Mine.</b> ")
    own = findings(cine_panel)
    flagged.change(papillary="mass")
    reopen(host, tmp_path)
    assert findings(cine_panel) == own
    assert "out of date" in cine_panel.findings.notice.text
    assert not cine_panel.signing.button.enabled
    host.click(cine_panel.findings.keep_button)
    host.click(cine_panel.signing.button)
    host.answers.append(tmp_path / "out")
    host.click(cine_panel.export.export_button)
    stored = json.loads((tmp_path / "out/review.json").read_bytes())
    assert (stored["status"], stored["signed_text"], stored["corrections"]["cine"]) == ("signed", own, {"papillary": "mass"})


def test_a_sites_own_ranges_rate_the_study(host, cine_panel, flagged, tmp_path):
    (tmp_path / "ranges.csv").write_text("quantity,sex,age_from_years,low,high\nlv_ef_percent,male,18,90,95\n")
    flagged.change(age_years=50.0, sex="male")
    host.answers.append(tmp_path / "ranges.csv")
    host.click(cine_panel.ranges.button)
    assert flagged.analysis.results["normal_ranges"] == {"lv_ef_percent": {"low": 90, "high": 95, "verdict": "low"}}
    host.click(cine_panel.ranges.button)
    assert flagged.analysis.results["normal_ranges"]["lv_ef_percent"]["low"] < 60


def test_smooth_curves_stand_in_for_the_outlines_only_in_our_modules(host, cine_panel, flagged, tmp_path):
    def outline():
        return cine_panel.case.result.segmentation.GetDisplayNode().GetSegmentOpacity2DOutline(ENDO)

    def extent():
        return sum(node.GetPolyData().GetNumberOfPoints() for node in flagged.display.curves.nodes)

    at_ed = extent()
    flagged.images.browser.SetSelectedItemNumber(flagged.analysis.results["es_phase"])
    assert 0 < extent() < at_ed
    assert outline() == 0
    assert slicer.mrmlScene.WriteToMRB(str(tmp_path / "scene.mrb"))
    host.select("SegmentEditor")
    host.settle()
    assert (outline(), extent()) == (1, 0)
    assert slicer.mrmlScene.ReadFromMRB(str(tmp_path / "scene.mrb"), True)
    host.settle()
    assert outline() == 1
    assert not slicer.mrmlScene.GetFirstNodeByName("Contour lines")


def click_with(host, view, panel, edit, voxel):
    host.click(panel.lesions.buttons[edit])
    view.click(ras_of(panel.case, voxel))
    host.settle()
    return panel.case.analysis.segmentation.labels[0]


def deepest(mask):
    """The (column, row, slice) farthest inside a mask."""
    return tuple(map(int, np.unravel_index(ndimage.distance_transform_edt(mask, (100, 1, 1)).argmax(), mask.shape)[::-1]))


def test_a_click_takes_the_island_in_its_slice_and_shows_it_first(host, red_view, scar_panel, scar, infarct):
    labels = infarct.labels[0]
    voxel = deepest(labels == Label.SCAR)
    host.click(scar_panel.lesions.buttons["remove_scar"])
    red_view.hover(ras_of(scar, voxel))
    host.settle()
    assert "in 1 slice." in scar_panel.lesions.hint.text
    assert scar.preview.node.GetPolyData().GetNumberOfPoints()
    assert np.array_equal(scar.analysis.segmentation.labels[0], labels)
    red_view.click(ras_of(scar, voxel))
    host.settle()
    changed = (scar.analysis.segmentation.labels[0] != labels).any((1, 2))
    assert np.flatnonzero(changed).tolist() == [voxel[2]]
    assert not scar.preview.node
    assert np.array_equal(click_with(host, red_view, scar_panel, "add_scar", voxel), labels)


def test_not_mvo_leaves_scar_and_mvo_finds_the_core_again(host, red_view, scar_panel, scar, infarct):
    labels = infarct.labels[0]
    voxel = deepest(labels == Label.MVO)
    without = click_with(host, red_view, scar_panel, "remove_mvo", voxel)
    assert np.array_equal(scar_of(without), scar_of(labels))
    assert not (without[voxel[2]] == Label.MVO).any()
    found, true = (each[voxel[2]] == Label.MVO for each in (click_with(host, red_view, scar_panel, "add_mvo", voxel), labels))
    assert (found & true).sum() / (found | true).sum() > 0.6
    before = scar.analysis.segmentation.labels[0]
    assert np.array_equal(click_with(host, red_view, scar_panel, "add_mvo", deepest(labels == Label.MYOCARDIUM)), before)


def test_looking_at_the_papillary_muscles_keeps_the_signature(host, cine_panel, signed):
    host.click(cine_panel.papillary.show_button)
    host.choose(cine_panel.papillary.choice, 0)
    assert signed.reading.review.status == "signed"


def test_only_a_review_of_the_same_study_replaces_a_signed_export(host, cine_panel, signed, examination, tmp_path):
    for _ in range(2):
        prepare_export(signed, tmp_path, report=False, overwrite=True)(no_progress)
    other = cine_panel.logic.add(replace(examination[0].study, pixels=examination[0].study.pixels + 1), "Other")
    other.adopt(Analysis("cine", other.study(), Segmentation(examination[0].labels, "dp"), {}))
    other.reading.change(thrombus=True)
    with pytest.raises(InputError, match="signed or begun"):
        prepare_export(other, tmp_path, overwrite=True)
