"""The scene that release 0.2.0 stored, with every kind of correction. `stored/make_format_2.py` says how it was made.

The tests use Slicer's own nodes, the script names of the manual, and the controls that it describes. Only `Reader` knows
where a panel keeps those controls.
"""

import json
from pathlib import Path

import numpy as np
import pytest
import slicer
from released.stored_values import assert_holds, measurements

from .steps import cells, editor_of, ras_of, reopen, show_image

BUNDLE = Path(__file__).with_name("stored") / "format-2.mrb"
STUDIES = json.loads(
    BUNDLE.with_suffix(".json").read_bytes(),
    object_hook=lambda stored: {key: stored[key] for key in stored if "core_" not in key},
)
"""Without the core, which in that release reached beyond the scar and is found anew for edited labels."""
TOLERANCE = 1e-3
"""A scene holds positions in six digits."""
MIDDLE_SLICE = 5


class Reader:
    """Works on one study of the scene through its module's panel."""

    def __init__(self, host, view, name):
        self.host, self.view, self.module = host, view, STUDIES[name]["module"]
        self.panel, self.volume = host.select(self.module).panel, volume_called(name)
        host.choose(self.panel.study.selector, self.volume)
        self.case = self.panel.case

    @property
    def results(self):
        self.host.settle()
        return self.case.current().results

    def chief_numbers(self):
        return [text for row in cells(self.panel.numbers.table).values() for text in row]

    def choose_result(self, place):
        self.host.choose(self.panel.correction.results, place)

    def segment(self, name, phase):
        """Its ID and its mask."""
        self.show(phase)
        node = self.case.result.segmentation
        segment_id = node.GetSegmentation().GetSegmentIdBySegmentName(name)
        return segment_id, slicer.util.arrayFromSegmentBinaryLabelmap(node, segment_id, self.volume) > 0

    def show(self, phase):
        if browser := slicer.modules.sequences.logic().GetFirstBrowserNodeForProxyNode(self.volume):
            browser.SetSelectedItemNumber(phase)
        self.host.settle()

    def paint_back(self, segment, gained, lost):
        for voxels, erase in ((gained, True), (lost, False)):
            for phase in sorted({voxel[0] for voxel in voxels}):
                segment_id, mask = self.segment(segment, phase)
                stroke = np.zeros_like(mask)
                stroke[*np.transpose([voxel[1:] for voxel in voxels if voxel[0] == phase])] = True
                editor_of(self.host, self.panel).paint(segment_id, stroke, erase=erase)
                self.host.select(self.module)

    def drag_endocardium(self, phase):
        show_image(self.host, self.panel, self.results["ed_phase"], MIDDLE_SLICE)
        self.show(phase)
        self.host.click(self.panel.contours.buttons["endocardium"])
        (curve,) = slicer.util.getNodesByClass("vtkMRMLMarkupsClosedCurveNode")
        handles = slicer.util.arrayFromMarkupsControlPoints(curve, True)
        handle = handles[len(handles) // 2]
        self.view.drag(handle, handle + 0.4 * (handle - handles.mean(0)), self.host.settle)
        self.host.click(self.panel.contours.buttons["endocardium"])

    def release_phase(self, key, phase):
        self.show(phase)
        assert self.panel.phases.set_buttons[key].text.startswith("Auto")
        self.host.click(self.panel.phases.set_buttons[key])

    def click_lesion(self, voxel):
        self.panel.lesions.whole.checked = True
        self.host.click(self.panel.lesions.buttons["add_scar"])
        self.view.click(ras_of(self.case, voxel))

    def type_threshold(self, level):
        self.panel.threshold.level.value = level

    def take_back(self, correction):
        match correction:
            case {"segment": segment, "gained": gained, "lost": lost}:
                self.paint_back(segment, gained, lost)
            case {"share": share}:
                self.case.set_share(*share)
            case {"name": "chosen phase", "key": key, "phase": phase}:
                self.release_phase(key, phase)
            case {"name": "valve plane", "ventricle": ventricle}:
                self.host.click(self.panel.valves[ventricle].clear_button)
            case {"name": "papillary muscle as mass"}:
                self.host.choose(self.panel.papillary.choice, 0)
            case {"name": "rejected lesion", "voxel": voxel}:
                self.click_lesion(voxel)
            case {"name": "own threshold"}:
                self.host.click(self.panel.threshold.back_button)
            case _:
                raise ValueError(correction["name"])

    def analyse(self):
        self.host.click(self.panel.method.analyse_button)


def volume_called(name):
    (volume,) = (node for node in slicer.util.getNodesByClass("vtkMRMLScalarVolumeNode") if node.GetName() == name)
    return volume


@pytest.fixture
def reader_of(host, red_view):
    host.select("CardiacMyoSeg")
    assert slicer.mrmlScene.ReadFromMRB(str(BUNDLE), True)
    host.settle()
    return lambda name: Reader(host, red_view, name)


@pytest.mark.parametrize("saved_again", [False, True])
def test_every_study_and_every_kept_result_has_its_numbers(host, reader_of, saved_again, tmp_path):
    if saved_again:
        reopen(host, tmp_path)
    for name, stored in STUDIES.items():
        reader, expected = reader_of(name), stored["results"]
        made_by = {key: expected[key] for key in ("method", "parameters")}
        assert_holds(reader.results, measurements(expected) | made_by, TOLERANCE, name)
        # That release did not check where the contours end, and one of these studies had its apical slice taken out.
        warnings = [each for each in reader.results["warnings"] if not each["text"].startswith("The contours seem to stop")]
        assert [each["code"] for each in warnings] == [each["code"] for each in expected["warnings"]]
        if "scar_mass_g" in expected:
            assert 0 < reader.results["core_mass_g"] <= reader.results["scar_mass_g"]
        for place, numbers in stored["kept"].items():
            reader.choose_result(int(place))
            assert_holds(reader.results, numbers, TOLERANCE, f"{name}, result {place}")


@pytest.mark.parametrize("name", STUDIES)
def test_taking_back_each_correction_gives_the_numbers_from_before_it(reader_of, name):
    reader = reader_of(name)
    for correction in reversed(STUDIES[name]["corrections"]):
        reader.take_back(correction)
        expected = correction["before"]
        if correction["name"] == "basal slice out":  # a share cannot be removed; typing the old one restores its own phase
            expected = {key: expected[key] for key in ("ed_phase", "lv_edv_ml")}
        assert_holds(reader.results, expected, TOLERANCE, f"without the {correction['name']}")


def test_the_panel_still_gives_the_method_s_own_number_beside_the_corrected_one(reader_of):
    reader, automatic = reader_of("First"), STUDIES["First"]["corrections"][0]["before"]
    assert f"{reader.results['lv_edv_ml']:.0f} (was {automatic['lv_edv_ml']:.0f})" in reader.chief_numbers()


def test_a_new_drag_spares_the_image_that_the_reader_dragged_and_not_those_that_followed_it(reader_of):
    reader = reader_of("First")
    before = [reader.segment("Endocardium", phase)[1] for phase in range(5)]
    for phase in (0, 3):  # the stored drag is in phase 2, and a drag reaches one phase to each side
        reader.drag_endocardium(phase)
    after = [reader.segment("Endocardium", phase)[1] for phase in range(5)]
    assert [not np.array_equal(old, new) for old, new in zip(before, after, strict=True)] == [True, True, False, True, True]


def test_a_segment_of_the_reader_s_own_is_still_in_the_earlier_result(reader_of):
    reader = reader_of("First")
    reader.choose_result(0)
    assert reader.segment("Thrombus", 0)[1].any()


def test_a_rejected_lesion_stays_rejected_under_a_new_threshold(reader_of):
    reader, (rejection,) = reader_of("First LGE"), STUDIES["First LGE"]["corrections"]
    reader.type_threshold(STUDIES["Second LGE"]["corrections"][-1]["level"])
    assert reader.results["method"] == "threshold"
    assert reader.results["scar_mass_g"] < 0.1 * rejection["before"]["scar_mass_g"]


def test_one_slice_s_threshold_and_the_choice_of_no_clean_up_hold_when_the_stack_s_threshold_changes(reader_of):
    reader, stored = reader_of("Second LGE"), STUDIES["Second LGE"]
    reader.type_threshold(stored["corrections"][-1]["level"] - 8)
    old, new = (np.array(results["slice_scar_mass_g"]) for results in (stored["results"], reader.results))
    assert new[MIDDLE_SLICE] == pytest.approx(old[MIDDLE_SLICE], TOLERANCE)
    assert new.sum() > old.sum() + 1
    assert_holds(reader.results["parameters"], {"lesion_test": False, "clean_borders": False})


def test_a_new_analysis_takes_the_stored_method_and_corrected_myocardium_and_keeps_the_edited_result(reader_of):
    reader, edited = reader_of("Second LGE"), STUDIES["Second LGE"]["corrections"][-1]["before"]
    reader.analyse()
    assert_holds(reader.results, {"method": "nsd", "parameters": {"n": 3}, "lv_mass_g": edited["lv_mass_g"]}, TOLERANCE)
    reader.choose_result(0)
    assert_holds(reader.results, edited, TOLERANCE)
