"""The valve planes in the long-axis views, and the reader's marks there."""

import numpy as np
import pytest

from cardiacmr.editing.slices import discs_of
from cardiacmr.mrml.display import layout, views
from cardiacmr.mrml.opening import Stack
from cardiacmr.mrml.tools.mouse import voxels_in
from cardiacmr.phantom.dicom import write_examination

from .slicer_host.viewers import SliceView
from .steps import add_transform, assert_same_numbers, reopen, type_into, undo, with_labels

TO_RAS = np.array([-1, -1, 1])


@pytest.fixture
def view(host, red_view):
    yield (made := SliceView(layout.LONG_AXIS_VIEWS[0]))
    made.close()


@pytest.fixture
def case(host, view, cine_panel, examination):
    heart = examination[0]
    stack = Stack(heart.study, long_axes=[each.study for each in heart.long_axis])
    made = with_labels(cine_panel.logic.add_stacks({"cine": stack}, "Heart"), heart.labels)
    host.settle()
    return made


def handle_and_apex_direction(case):
    handle = case.images.world_at(voxels_in(case.planes.tools["lv"].node, case.images))[0]
    across_slices = case.images.voxel_to_world[:3, 2] * (1 if case.analysis.results["slice_order"] == "base_to_apex" else -1)
    return handle, across_slices / np.linalg.norm(across_slices)


def test_dragging_the_plane_moves_the_base_as_far_and_undo_takes_it_back(host, view, cine_panel, case):
    before, (handle, to_apex) = case.analysis.results, handle_and_apex_direction(case)
    view.drag(handle, handle + 7 * to_apex, host.settle)
    assert case.analysis.results["lv_edv_ml"] < before["lv_edv_ml"] - 5
    assert (handle_and_apex_direction(case)[0] - handle) @ to_apex == pytest.approx(7, abs=0.7)
    undo(host, cine_panel)
    assert case.analysis.results == before


def test_a_plane_that_is_dragged_past_the_middle_goes_back(host, view, case):
    before, (handle, to_apex) = case.analysis.results, handle_and_apex_direction(case)
    view.drag(handle, handle + 70 * to_apex, host.settle)
    assert case.analysis.results == before
    assert handle_and_apex_direction(case)[0] == pytest.approx(handle, abs=0.01)


def accept(host, panel):
    host.reach(panel.proposal.views)
    host.click(panel.proposal.button)


def click_ra(host, view, panel):
    case = panel.case
    hinges = np.array([each.lps_mm for each in case.corrections.valve_points if each[:2] == ("tricuspid", case.images.phase)])
    host.click(panel.marks.buttons["ra"])
    towards_base = -case.images.voxel_to_world[:3, 2] * (1 if case.analysis.results["slice_order"] == "base_to_apex" else -1)
    view.click(hinges.mean(0) * TO_RAS + 18 * towards_base / np.linalg.norm(towards_base))
    host.settle()


def test_marks_count_once_accepted_and_outlast_saving_and_a_transform(host, view, cine_panel, case, tmp_path):
    before = case.analysis.results
    host.reach(cine_panel.proposal.views)
    assert (case.analysis.results, cine_panel.marks.buttons["ra"].enabled) == (before, False)
    accept(host, cine_panel)
    basal = np.flatnonzero(discs_of(case.analysis, "lv").counted[case.images.phase])[-1]
    views.go_to(case.images, index=basal)
    host.settle()
    assert cine_panel.shares["rv"].title.text.endswith(f"{basal + 1}:")
    assert not cine_panel.shares["lv"].out_button.enabled
    click_ra(host, view, cine_panel)
    type_into(host, cine_panel.marks.name, "Septum")
    host.click(cine_panel.marks.buttons["caliper"])
    centre, right = (
        views.centre_of(view.node.GetLayoutName()),
        np.array([view.node.GetSliceToRAS().GetElement(n, 0) for n in range(3)]),
    )
    for offset in (0, 12):
        view.click(centre + offset * right)
        host.settle()
    marked = case.analysis.results
    assert marked["lv_long_axis_strain_percent"] < -5
    assert marked["ra_max_area_cm2"] > 6
    assert marked["calipers"] == [{"name": "Septum", "length_mm": pytest.approx(12, abs=0.6)}]
    assert "Septum 12 mm" in cine_panel.findings.text.plainText
    reopen(host, tmp_path)
    add_transform(cine_panel.case.volume, [[1, 0, 0, 30], [0, 1, 0, -9], [0, 0, 1, 4], [0, 0, 0, 1]])
    assert_same_numbers(cine_panel.case.current().results, marked, 1e-3)
    host.click(cine_panel.valves["rv"].clear_button)
    assert cine_panel.case.analysis.results["ra_max_area_cm2"] is None


def test_a_click_in_the_ventricle_outlines_no_atrium_and_says_why(host, view, cine_panel, case):
    accept(host, cine_panel)
    host.click(cine_panel.marks.buttons["la"])
    hinges = [each.lps_mm for each in case.corrections.valve_points if each[:2] == ("mitral", case.images.phase)]
    view.click((hinges[0] * TO_RAS + views.centre_of(view.node.GetLayoutName())) / 2)
    host.settle()
    assert not case.corrections.atrial_outlines
    assert "Mark the atrium" in cine_panel.marks.problem.text


def test_views_with_no_stack_open_and_are_measured(host, view, cine_panel, examination, tmp_path):
    heart = examination[0]
    for path in write_examination(*examination, tmp_path):
        if "ch-" not in path.name:
            path.unlink()
    host.answers.append(tmp_path)
    host.click(cine_panel.study.folder_button)
    assert not cine_panel.method.analyse_button.enabled
    host.click(cine_panel.valves["lv"].place_button)
    for hinge in heart.long_axis[0].mitral_mm[0]:
        view.click(hinge * TO_RAS)
        host.settle()
    host.click(cine_panel.marks.buttons["apex"])
    view.click(heart.long_axis[0].apex_mm[0] * TO_RAS)
    host.settle()
    assert cine_panel.marks.values["apex"].text.startswith("strain -")
