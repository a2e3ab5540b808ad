"""A reader's list: opening a batch's studies, saving as the reader goes, signing, and sharing the folder."""

import csv
import errno
import json
import shutil

import numpy as np
import pytest
import slicer
from filelock import FileLock

from cardiacmr import phantom
from cardiacmr.cli.main import main
from cardiacmr.io.folder.review_file import read_review
from cardiacmr.mrml.cases import cine as cine_module
from cardiacmr.mrml.display import views
from cardiacmr.mrml.worklist import open_study as open_study_module
from cardiacmr.phantom.dicom import write_examination

from .conftest import SMALL
from .slicer_host.application import user
from .steps import assert_same_numbers, cells, give_name, node_ids, score, tick

NAMES = "a", "b", "c"


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    """A folder with `studies` and their `batch`. The table's height, weight, sex and age are in no header."""
    root = tmp_path_factory.mktemp("worklist")
    write_examination(*phantom.examination_phantom(phases=4, **SMALL), root / "studies/a")
    (root / "table.csv").write_text("study,height,weight,sex,age,arm\na,181,77,F,61,placebo\n")
    words = ["batch", "exam", root / "studies", "--out", root / "batch", "--demographics", root / "table.csv", "--jobs", 1]
    assert main([*map(str, words)]) == 0
    for name in NAMES[1:]:
        for folder in ("studies", "batch"):
            shutil.copytree(root / folder / "a", root / folder / name)
    return root


@pytest.fixture
def batch(host, red_view, cine_panel, analysed, tmp_path):
    shutil.copytree(analysed, tmp_path / "moved")
    host.answers.append(tmp_path / "moved/batch")
    host.click(cine_panel.worklist.open_button)
    return tmp_path / "moved/batch"


def open_study(host, panel, name):
    table = panel.worklist.table
    host.reach(table)
    place = table.visualItemRect(table.item(NAMES.index(name), 0)).center()
    user.click(table.viewport(), place.x(), place.y())
    host.settle()
    return panel.logic.case


def sign(host, panel):
    give_name(host, panel)
    for row in range(panel.checks.list.count):
        tick(host, panel, row)
    host.click(panel.signing.button)


def results_in(folder):
    return {task: json.loads((folder / task / "results.json").read_bytes()) for task in ("cine", "scar")}


def test_a_study_opens_with_its_numbers_and_no_analysis_and_is_not_changed_by_a_look(host, cine_panel, batch, monkeypatch):
    monkeypatch.setattr(cine_module, "analyse_cine", None)
    case = open_study(host, cine_panel, "a")
    for each in case.reading.cases:
        assert_same_numbers(each.analysis.results, results_in(batch / "a")[each.task], 1e-4)
    open_study(host, cine_panel, "b")
    assert not (batch / "a/review.json").exists()


def test_sign_and_next_writes_back_and_the_table_follows(host, cine_panel, batch):
    case, before = open_study(host, cine_panel, "a"), results_in(batch / "a")
    case.exclude_slice("base")
    score(host, cine_panel, 8, "akinetic")
    edv_ml = case.analysis.results["lv_edv_ml"]
    sign(host, cine_panel)
    assert cine_panel.case.images.name == "b"
    assert results_in(batch / "a")["cine"]["lv_edv_ml"] == edv_ml < before["cine"]["lv_edv_ml"]
    assert "akinesia" in (batch / "a/findings.txt").read_text("utf-8")
    row = next(csv.DictReader((batch / "cohort.csv").read_text("utf-8-sig").splitlines()))
    assert (row["review_status"], row["reader"], row["arm"]) == ("signed", "Reader 1", "placebo")
    assert float(row["lv_edv_ml"]) == pytest.approx(edv_ml, abs=0.01)
    assert cells(cine_panel.worklist.table)["a"][0] == "Signed"
    again = open_study(host, cine_panel, "a")
    assert (again.reading.review.status, again.analysis.results["lv_edv_ml"]) == ("signed", edv_ml)
    assert read_review(batch / "a").review.status == "signed"


def test_unsigned_work_is_on_disk_at_once_and_comes_back_whole(host, cine_panel, batch):
    case, stored = open_study(host, cine_panel, "a"), results_in(batch / "a")
    case.exclude_slice("apex")
    case.partner.set_threshold(float(case.partner.analysis.study.pixels.mean()))
    score(host, cine_panel, 2, "dyskinetic")
    cine_panel.findings.text.plainText = "Mine."
    host.settle()
    review, numbers = case.reading.review, [each.results for each in case.reading.exam.analyses]
    assert read_review(batch / "a").review == review
    slicer.mrmlScene.Clear()
    host.settle()
    again = open_study(host, cine_panel, "a")
    assert (again.reading.review, results_in(batch / "a")) == (review, stored)
    for analysis, expected in zip(again.reading.exam.analyses, numbers, strict=True):
        assert_same_numbers(analysis.results, expected)


@pytest.mark.parametrize("signed", [False, True])
def test_a_segment_of_the_readers_own_comes_back_in_its_phase(host, cine_panel, batch, signed):
    case = open_study(host, cine_panel, "a")
    views.go_to(case.images, phase=2)
    node, mask = case.result.segmentation, np.zeros(case.images.shape[1:], np.uint8)
    mask[4, 20:25, 30:33] = 1
    key = node.GetSegmentation().AddEmptySegment("", "Thrombus", (0.25, 0.5, 1))
    slicer.util.updateSegmentBinaryLabelmapFromArray(mask, node, key, case.volume)
    host.settle()
    sign(host, cine_panel) if signed else open_study(host, cine_panel, "b")
    again = open_study(host, cine_panel, "a")
    assert again.reading.review.status == ("signed" if signed else "in_progress")
    views.go_to(again.images, phase=2)
    segment = again.result.segmentation.GetSegmentation().GetSegment(key)
    assert (segment.GetName(), segment.GetColor()) == ("Thrombus", (0.25, 0.5, 1))
    assert np.array_equal(slicer.util.arrayFromSegmentBinaryLabelmap(again.result.segmentation, key, again.volume), mask)


def test_a_study_that_another_reader_has_open_is_refused_and_passed_over(host, cine_panel, batch):
    with FileLock(batch / "b/review-lock"):
        open_study(host, cine_panel, "a")
        assert open_study(host, cine_panel, "b").images.name == "a"
        assert "Another reader" in host.errors.pop()
        sign(host, cine_panel)
        assert cine_panel.case.images.name == "c"
        sign(host, cine_panel)
    assert cine_panel.logic.case is None
    assert [read_review(batch / name).review.status for name in NAMES] == ["signed", "unread", "signed"]


def test_the_previous_patient_leaves_nothing_in_the_scene(host, cine_panel, batch):
    open_study(host, cine_panel, "a")
    count, tree = len(node_ids()), slicer.mrmlScene.GetSubjectHierarchyNode()
    items = tree.GetNumberOfItems()
    for name in "bc":
        open_study(host, cine_panel, name)
    assert (len(node_ids()), tree.GetNumberOfItems()) == (count, items)
    assert not [node.GetName() for node in slicer.mrmlScene.GetNodes() if (node.GetName() or "").split(" ")[0] in ("a", "b")]


def test_a_plain_folder_of_studies_is_analysed_as_it_is_read(host, red_view, cine_panel, analysed, tmp_path):
    shutil.copytree(analysed / "studies/a", tmp_path / "studies/a")
    host.answers.append(tmp_path / "studies")
    host.click(cine_panel.worklist.open_button)
    assert open_study(host, cine_panel, "a").analysis.results["lv_ef_percent"] == pytest.approx(
        results_in(analysed / "batch/a")["cine"]["lv_ef_percent"]
    )
    sign(host, cine_panel)
    assert read_review(tmp_path / "studies-results/a").review.status == "signed"


def test_a_signature_is_saved_while_points_wait_to_be_placed(host, cine_panel, batch):
    open_study(host, cine_panel, "a")
    host.click(cine_panel.insertions.place_button)
    sign(host, cine_panel)
    assert read_review(batch / "a").review.status == "signed"
    assert (batch / "a/scar/scar_probability.nii.gz").exists()


@pytest.mark.parametrize("deleted", ["segmentation", "volume"])
def test_deleting_a_stack_reopens_a_signed_study_and_leaves_its_results(host, cine_panel, batch, deleted):
    open_study(host, cine_panel, "a")
    sign(host, cine_panel)
    lge, signed = open_study(host, cine_panel, "a").partner, results_in(batch / "a")
    slicer.mrmlScene.RemoveNode(lge.volume if deleted == "volume" else lge.result.segmentation)
    host.settle()
    assert (read_review(batch / "a").review.status, results_in(batch / "a")) == ("in_progress", signed)


def test_the_result_that_a_threshold_replaced_comes_back_with_its_edits(host, cine_panel, batch):
    lge = open_study(host, cine_panel, "a").partner
    scar = np.argwhere(lge.analysis.segmentation.labels[0] == 3)
    lge.edit_lesion("remove_scar", tuple(scar[0, ::-1].tolist()))
    edited_g = lge.current().results["scar_mass_g"]
    lge.set_threshold(float(lge.analysis.study.pixels.max()))
    host.settle()
    open_study(host, cine_panel, "b")
    again = open_study(host, cine_panel, "a").partner
    again.drop_threshold()
    assert again.current().results["scar_mass_g"] == pytest.approx(edited_g)


def test_a_failed_save_is_reported_and_tried_again_on_leaving(host, cine_panel, batch, monkeypatch):
    def unreachable(*arguments):
        raise OSError(errno.EIO, "Input/output error")

    case = open_study(host, cine_panel, "a")
    with monkeypatch.context() as patched:
        patched.setattr(open_study_module, "write_review", unreachable)
        case.reading.change(thrombus=True)
        host.settle()
    assert "not saved in full" in host.errors.pop()
    open_study(host, cine_panel, "b")
    assert read_review(batch / "a").review.thrombus


def test_a_batchs_unfinished_study_is_not_analysed_with_other_options(host, cine_panel, batch):
    shutil.rmtree(batch / "c")
    assert open_study(host, cine_panel, "c") is None
    assert ("no results" in host.errors.pop(), (batch / "c").exists()) == (True, False)
