import re

import pytest
from report.analyses import analysis_of

from cardiacmr.measure.ranges import with_normal_ranges
from cardiacmr.report.changes import changes_of
from cardiacmr.report.findings import findings_of
from cardiacmr.report.segments import segment_readings

CHECK = {"code": "doubt", "level": "check", "text": "Look here.", "slice": None, "phase": None}


@pytest.fixture(scope="module")
def cine(cine_phantom):
    results = analysis_of("cine", cine_phantom.study, cine_phantom.labels, age_years=45, sex="male").results
    wall = {"segment_thickness_ed_mm": [8.0] * 16, "segment_thickening_percent": [50.0] * 16}
    return with_normal_ranges(results | wall | {"warnings": [], "lv_mass_g_per_m2": 55.0})


@pytest.fixture(scope="module")
def scar(lge_phantom):
    return analysis_of("scar", lge_phantom.study, lge_phantom.labels).results | {"warnings": []}


def findings(*parts, **more):
    return dict(line.split(": ", 1) for line in findings_of(parts, **more) if ": " in line)


def test_a_sound_heart_is_called_normal_and_what_was_not_imaged_is_not(cine):
    found = findings(cine)
    assert re.findall(r"normal \w+", found["Left ventricle"]) == ["normal size", "normal ejection", "normal mass"]
    assert found["Wall motion"].startswith("none of the 16 segments measured is hypokinetic.")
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


@pytest.mark.parametrize(("text", "spared"), [("The RV may end here.", True), ("The LV and RV disagree.", False)])
def test_only_a_check_on_the_rv_alone_spares_the_lv(cine, text, spared):
    found = findings(cine | {"warnings": [CHECK | {"text": text}]})
    assert ("normal" in found.get("Left ventricle", ""), "normal" in found["Right ventricle (provisional)"]) == (spared, False)


def test_nothing_is_normal_without_a_range_or_a_measurement(cine):
    found = findings(with_normal_ranges(cine | {"age_years": None, "lv_mass_g": None, "segment_thickening_percent": None}))
    assert "normal" not in found["Left ventricle"] + found["Right ventricle"]
    assert ("mass not measured" in found["Left ventricle"], "not measured" in found["Wall motion"]) == (True, True)
    assert "age is unknown" in found["No normal range applies"]


def test_a_weak_wall_with_little_scar_stands_out(cine, scar):
    thickening, transmurality = [50.0] * 16, [0.0] * 16
    thickening[1], thickening[6:9], transmurality[6:8] = None, [5.0, 10.0, 12.0], [80.0, 30.0]
    parts = cine | {"segment_thickening_percent": thickening}, scar | {"segment_transmurality_percent": transmurality}
    found = findings(*parts)
    assert "mid anterior/anteroseptal/inferoseptal wall (segments 7, 8 and 9)" in found["Wall motion"]
    assert re.findall(r"segment (\d) has [^;]*?(no|up to|over) ", found["Function and scar"]) == [
        ("9", "no"),
        ("8", "up to"),
        ("7", "over"),
    ]
    assert [each.number for each in segment_readings(*parts) if each.weak_with_little_scar] == [8, 9]


def test_a_basal_segment_alone_is_only_borderline_unless_it_is_infarcted(cine, scar):
    thickening = [50.0, 5.0, 50.0, 5.0, 5.0, *[50.0] * 5, 22.0, *[50.0] * 5]
    weak = cine | {"segment_thickening_percent": thickening}
    infarct = scar | {"segment_transmurality_percent": [0.0, 0.0, 0.0, 40.0, *[0.0] * 12]}
    assert "(segment 5); borderline thickening in segments 2, 4 and 11." in findings(weak)["Wall motion"]
    assert "(segments 4 and 5); borderline thickening in segments 2 and 11." in findings(weak, infarct)["Wall motion"]


def test_enhancement_is_named_by_pattern_segment_and_territory(scar):
    text = findings(scar, refusals={"cine": "A slice is missing:\n  series 4"})
    assert re.search(r"Subendocardial pattern, in the .*mid anterior.*LAD territory", text["Late enhancement"])
    assert text["Ventricular function"] == "not assessed. A slice is missing."


def test_a_change_is_given_with_what_else_differs(cine, scar):
    prior = cine | {"lv_ef_percent": 66.4, "papillary": "mass", "method": "dp", "sex": "female"}
    now = cine | {"lv_ef_percent": 52.6}
    assert changes_of(now, prior)["lv_ef_percent"] == ("66", "-13")
    text = findings(now, scar, priors=[prior])["Since the earlier examination"]
    for words in ("LV EF 53% (was 66)", "another method (dp", "as mass", "other sex", "none for late enhancement", "vouches"):
        assert words in text
    assert "For ventricular" not in findings(now, priors=[cine])["Since the earlier examination"]


def test_a_speck_beside_a_larger_lesion_is_summed_and_not_named(scar):
    lesion = scar["lesions"][0]
    text = findings(scar | {"lesions": [lesion, lesion | {"mass_g": 0.2}]})["Late enhancement"]
    assert (text.count("pattern"), text.endswith("1 smaller (subendocardial), 0.2 g in all.")) == (1, True)
