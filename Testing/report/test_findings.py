import json
import re

import pytest
from report.analyses import analysis_of

from cardiacmr.measure.ranges import with_normal_ranges
from cardiacmr.report.changes import changes_of, wall_motion_changes
from cardiacmr.report.findings import findings_of
from cardiacmr.report.segments import named, segment_readings
from cardiacmr.results import read_results
from cardiacmr.results.review import CheckKey, Review
from cardiacmr.results.subjects import is_provisional
from cardiacmr.results.warnings.reading import SLICE_BLANK, SLICES_FAR_APART

CHECK = {"code": "doubt", "level": "check", "text": "Look here.", "slice": None, "phase": None, "concerns": []}


def scored(usual="normal", **numbers):
    scores = {number: score for score, some in numbers.items() for number in some}
    return {"segment_wall_motion": [scores.get(number, usual) for number in range(1, 17)]}


@pytest.fixture(scope="module")
def cine(cine_phantom):
    results = analysis_of("cine", cine_phantom.study, cine_phantom.labels, age_years=45, sex="male").results
    wall = {"segment_thickness_ed_mm": [8.0] * 16, "segment_thickening_percent": [50.0] * 16} | scored()
    return with_normal_ranges(results | wall | {"warnings": [], "lv_mass_g_per_m2": 55.0})


@pytest.fixture(scope="module")
def scar(lge_phantom):
    return analysis_of("scar", lge_phantom.study, lge_phantom.labels).results | {"warnings": []}


def findings(*parts, **more):
    return dict(line.split(": ", 1) for line in findings_of(parts, **more) if ": " in line)


def test_a_sound_heart_is_called_normal_and_what_was_not_imaged_is_not(cine):
    found = findings(cine)
    assert re.findall(r"normal \w+", found["Left ventricle"]) == ["normal size", "normal ejection", "normal mass"]
    assert found["Wall motion"].startswith("normal in all 16 segments.")
    assert found["Late enhancement"] == "not assessed."


def test_a_failing_heart_is_described(cine):
    failing = with_normal_ranges(cine | {"lv_edv_ml": 260.0, "lv_edv_ml_per_m2": 136.0, "lv_ef_percent": 31.2})
    assert findings(failing)["Left ventricle"].startswith("dilated (EDV 260 mL, 136 mL/m²), reduced ejection fraction (31%)")


def test_nothing_is_normal_or_absent_while_a_check_stands(cine, scar):
    clean = scar | {"scar_mass_g": 0.0, "lesions": [], "warnings": [CHECK]}
    found = findings(with_normal_ranges(cine | {"warnings": [CHECK], "rv_ef_percent": 20.0}), clean)
    for subject in ("Left ventricle", "Right ventricle", "Wall motion", "Late enhancement"):
        assert not re.search("normal|none of|none was found", found[f"{subject} (provisional)"])
    assert "reduced ejection fraction (20%)" in found["Right ventricle (provisional)"]


@pytest.mark.parametrize(
    ("concerns", "titles"),
    [
        (["rv"], ["Right ventricle"]),
        (["lv", "wall_motion"], ["Left ventricle", "Wall motion"]),
        (["long_axis"], ["Long axis"]),
        ([], ["Left ventricle", "Right ventricle", "Long axis", "Wall motion"]),
    ],
)
def test_a_check_makes_provisional_only_what_it_concerns_until_it_is_ticked(cine, scar, concerns, titles):
    check = CHECK | {"text": "The LV and the RV.", "concerns": concerns}
    parts = cine | {"warnings": [check], "mapse_mm": 12.0}, scar
    assert [title.removesuffix(" (provisional)") for title in findings(*parts) if "provisional" in title] == titles
    assert findings(*parts, review=Review(reviewed_checks=(CheckKey.of("cine", check),))) == findings(
        cine | {"mapse_mm": 12.0}, scar
    )


def test_an_open_check_is_spelt_out_once_without_its_remedy(cine):
    checks = [CHECK | {"text": SLICE_BLANK().text, "slice": index, "concerns": ["rv"]} for index in (0, 4)]
    assert findings(cine | {"warnings": checks})["Open check (right ventricle; slices 1 and 5)"] == "This slice is blank."


def test_every_abnormal_value_is_in_the_findings(cine):
    keys = ("lv_esv_ml", "rv_sv_ml", "mapse_mm", "wall_thickness_max_mm", "lv_radial_strain_percent")
    ranges = {key: {"low": 1, "high": 2, "verdict": "high"} for key in keys}
    text = " ".join(findings_of([cine | dict.fromkeys(keys, 77.0) | {"normal_ranges": ranges}]))
    assert text.count("is high, 77") == len(keys)


def test_nothing_is_normal_without_a_range_or_a_measurement(cine):
    found = findings(with_normal_ranges(cine | {"age_years": None, "lv_mass_g": None, "segment_wall_motion": None}))
    assert "normal" not in found["Left ventricle"] + found["Right ventricle"]
    assert ("mass not measured" in found["Left ventricle"], "not scored" in found["Wall motion"]) == (True, True)
    assert "age is unknown" in found["No normal range applies"]


def test_a_weak_wall_with_little_scar_stands_out(cine, scar):
    transmurality = [*[0.0] * 6, 80.0, 30.0, *[0.0] * 8]
    parts = cine | scored(akinetic=[7], hypokinetic=[8, 9]), scar | {"segment_transmurality_percent": transmurality}
    found = findings(*parts)
    assert found["Wall motion"].startswith("akinesia of the mid anterior wall (segment 7); hypokinesia of the mid anteroseptal/")
    assert re.findall(r"(no|up to|over) [^;]*segment (\d)", found["Function and scar"]) == [
        ("over", "7"),
        ("up to", "8"),
        ("no", "9"),
    ]
    assert [each.number for each in segment_readings(*parts) if each.weak_with_little_scar] == [8, 9]


def test_hypokinesia_is_global_only_where_nearly_every_segment_is_weak(cine):
    text = findings(cine | scored("hypokinetic", dyskinetic=[14], normal=[5]))["Wall motion"]
    assert text.startswith("global hypokinesia, with dyskinesia of the apical septal wall (segment 14). Motion is preserved in")
    assert "global" not in findings(cine | scored("hypokinetic", normal=[4, 5, 6]))["Wall motion"]


def test_a_thin_wall_is_thinned_only_where_it_moves_poorly(cine):
    thin = cine | {"segment_thickness_ed_mm": [*[9.0] * 6, 4.0, 4.0, *[9.0] * 8]} | scored(akinetic=[7])
    assert "Thinning of the mid anterior wall (segment 7), down to 4.0 mm." in findings(thin)["Wall motion"]


def test_a_segment_without_a_score_is_not_called_normal(cine):
    text = findings(cine | {"segment_wall_motion": ["normal", None, *["normal"] * 14]})["Wall motion"]
    assert text.startswith("normal in segments 1 and 3 to 16. Not judged: the basal anteroseptal wall (segment 2).")


def test_walls_are_named_however_many_they_are():
    expected = "the basal and mid anterior/anteroseptal wall and the whole apical ring (segments 1, 2, 7, 8 and 13 to 16)"
    assert named([1, 2, 7, 8, 13, 14, 15, 16]) == expected


def test_the_reader_s_scores_replace_the_software_s(cine, scar):
    infarct = scar["lesions"][0]["segments"]
    review = Review(
        wall_motion={7: "normal", 11: "akinetic"},
        enhancement=dict.fromkeys(infarct, "none") | {11: "transmural"},
        aneurysm=True,
        thrombus=True,
    )
    parts = cine | scored(dyskinetic=[7]), scar
    found, segment = findings(*parts, review=review), segment_readings(*parts, review)[10]
    assert found["Wall motion"].startswith(
        "akinesia of the mid inferolateral wall (segment 11). The reader scored segments 7 and 11."
    )
    assert ("aneurysm" in found["Wall motion"], "reader" in found["Thrombus"]) == (True, True)
    assert "The reader scored transmural enhancement in the mid inferolateral wall" in found["Late enhancement"]
    assert not re.search("pattern|territory|obstruction", found["Late enhancement"])
    assert (segment.over_half, segment.remark) == (True, "akinetic (reader), transmural enhancement (reader)")


def test_the_reader_can_score_what_was_not_measured(scar):
    review = Review(wall_motion={1: "akinetic"}, enhancement={2: "midwall"})
    found = findings(scar | {"scar_mass_g": 0.0, "lesions": []}, review=review)
    assert found["Wall motion"].startswith("akinesia of the basal anterior wall")
    assert found["Late enhancement"].startswith("none was labelled, so it has no mass. The reader scored mid-wall enhancement")


def test_changes_in_wall_motion_are_compared(cine):
    now, prior = cine | scored(akinetic=[7]), cine | scored(hypokinetic=[7, 8])
    assert wall_motion_changes(now, prior) == [(7, "hypokinetic", "akinetic"), (8, "hypokinetic", "normal")]
    text = findings(now, priors=[prior], review=Review(wall_motion={8: "hypokinetic"}))["Since the earlier examination"]
    assert "Wall motion went from hypokinetic to akinetic in the mid anterior wall (segment 7). " in text


def test_results_of_format_2_give_findings_and_comparisons(cine, scar, tmp_path):
    def stored(results):
        old = json.loads(json.dumps(results | {"format_version": 2}))
        old["warnings"] = [{"code": SLICES_FAR_APART.code, "level": "check", "text": "Far.", "slice": None, "phase": None}]
        old.pop("segment_wall_motion", None)
        for lesion in old.get("lesions", ()):
            del lesion["transmurality_quartiles_percent"]
        (tmp_path / "results.json").write_text(json.dumps(old))
        return read_results(tmp_path)

    old = stored(cine | {"segment_thickening_percent": [*[50.0] * 15, 3.0]}), stored(scar)
    found = findings(*old)
    assert (is_provisional("lv", old), is_provisional("wall_motion", old)) == (True, False)
    assert "Thickening is under 20% in the apical lateral wall" in found["Wall motion"]
    assert "transmurality up to" in found["Late enhancement (provisional)"]
    assert "Wall motion is not compared" in findings(cine, priors=old)["Since the earlier examination"]


def test_enhancement_is_named_by_pattern_segment_and_territory(scar):
    text = findings(scar, refusals={"cine": "A slice is missing:\n  series 4"})
    assert re.search(r"pattern, .*in the .*mid anterior.*LAD territory; transmurality mostly \d", text["Late enhancement"])
    assert text["Ventricular function"] == "not assessed. A slice is missing."


def test_a_change_is_given_with_what_else_differs(cine, scar):
    prior = cine | {"lv_ef_percent": 66.4, "papillary": "mass", "method": "dp", "sex": "female"}
    now = cine | {"lv_ef_percent": 52.6}
    assert changes_of(now, prior)["lv_ef_percent"] == ("66", "-13")
    text = findings(now, scar, priors=[prior])["Since the earlier examination"]
    for words in ("LV EF 53% (was 66)", "another method (dp", "as mass", "other sex", "none for late enhancement", "vouches"):
        assert words in text
    assert "For ventricular" not in findings(now, priors=[cine])["Since the earlier examination"]


def test_specks_stay_out_of_the_text(scar):
    lesion = scar["lesions"][0]
    speck = lesion | {"mass_g": 0.2, "pattern": "epicardial"}
    assert findings(scar | {"lesions": [lesion, speck]}) == findings(scar | {"lesions": [lesion]})
    assert "specks" in findings(scar | {"lesions": [speck]})["Late enhancement"]


def test_an_infarct_has_one_main_territory(scar):
    text = findings(scar | {"lesions": [scar["lesions"][0] | {"territories": ["LAD", "RCA", "LCX"]}]})["Late enhancement"]
    assert re.findall("mainly LAD|RCA|LCX", text) == ["mainly LAD"]


@pytest.mark.parametrize(
    ("mass_g", "checks", "certain"), [(0.7, [], False), (3.0, [], True), (3.0, [CHECK | {"concerns": ["mvo"]}], False)]
)
def test_small_or_doubted_mvo_is_only_possible(scar, mass_g, checks, certain):
    text = findings(scar | {"mvo_mass_g": mass_g, "warnings": checks})["Late enhancement"]
    assert ("Microvascular" in text, "Possible microvascular" in text) == (certain, not certain)


def test_the_score_subendocardial_leaves_a_measured_transmurality_of_over_half(cine, scar):
    parts = cine | scored(akinetic=[7]), scar | {"segment_transmurality_percent": [65.0] * 16}
    assert not segment_readings(*parts, Review(enhancement={7: "subendocardial"}))[6].weak_with_little_scar


@pytest.mark.parametrize("warning", [CHECK, CHECK | {"code": "low_contrast_to_noise", "level": "note"}])
def test_scar_is_not_called_absent_where_it_cannot_be_excluded(cine, scar, warning):
    parts = cine | scored(akinetic=[7]), scar | {"scar_mass_g": 0.0, "segment_transmurality_percent": [0.0] * 16}
    absent = "none was found|no infarct pattern"
    assert len(re.findall(absent, " ".join(findings_of(parts)))) == 2
    assert not re.findall(absent, " ".join(findings_of([parts[0], parts[1] | {"warnings": [warning]}])))
