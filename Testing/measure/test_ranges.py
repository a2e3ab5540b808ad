from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from measure.shapes import beating, cine, scar, study_of

from cardiacmr import CineOptions, InputError, Segmentation, measure_cine
from cardiacmr.io.range_table import read_range_table
from cardiacmr.measure.ranges import shipped_ranges, with_normal_ranges
from cardiacmr.measure.table import flattened, rows_of
from cardiacmr.study import Patient

ADULT = {"height_cm": 180, "weight_kg": 80, "age_years": 45, "sex": "male"}
HEADER = "quantity,sex,age_from_years,low,high\n"


@pytest.fixture(scope="module")
def results():
    return cine(beating([1, 0.5]), **ADULT)


@pytest.mark.parametrize(
    ("sex", "age", "limits", "band"),
    [
        ("male", 18, (65, 119), "men aged 18 to 29"),
        ("male", 49.9, (58, 112), "men aged 40 to 49"),
        ("female", 50, (51, 93), "women aged 50 to 59"),
        ("female", 101, (46, 87), "women aged 70 and over"),
    ],
)
def test_the_range_is_that_of_the_patients_sex_and_age(results, sex, age, limits, band):
    rated = with_normal_ranges(results | {"sex": sex, "age_years": age})
    assert tuple(rated["normal_ranges"]["lv_edv_ml_per_m2"].values())[:2] == limits
    assert all(words in rated["normal_ranges_note"] for words in (f"for {band}", "White adults", "Raisi-Estabragh"))


def test_the_shipped_table_has_every_quantity_for_both_sexes_and_six_ages():
    assert len({each[:3] for each in shipped_ranges().limits}) == 9 * 2 * 6


@given(st.floats(46, 48) | st.floats(71, 73))
def test_the_verdict_follows_the_value_and_the_shown_value_does_not_belie_it(results, value):
    value = round(value, 3)
    (row,) = (row for row in rows_of(with_normal_ranges(results | {"lv_ef_percent": value})) if row.key == "lv_ef_percent")
    assert row.verdict == ("low" if value < 47 else "high" if value > 72 else "normal")
    assert (row.range_text, 47 <= float(row.text) <= 72) == ("47 to 72%", row.verdict == "normal")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"age_years": None}, "age is unknown"),
        ({"age_years": None, "sex": None}, "age and sex are unknown"),
        ({"age_years": 17}, "for adults"),
        ({"papillary": "mass"}, "papillary muscle as cavity"),
    ],
)
def test_where_no_range_applies_the_results_say_why(change, reason):
    results = cine(beating([1, 0.5]), **ADULT | change)
    assert results["normal_ranges"] is None
    assert reason in results["normal_ranges_note"]


def test_neither_a_single_phase_nor_late_enhancement_has_a_range():
    assert [each(beating([1]), **ADULT)["normal_ranges"] for each in (cine, scar)] == [None, None]


def test_the_header_serves_unless_the_user_says_otherwise_and_no_size_is_guessed():
    labels = beating([1, 0.5])
    study = replace(study_of(labels), patient=Patient(sex="F", age_years=65))
    header, given = (measure_cine(study, Segmentation(labels, ""), CineOptions(sex=sex)) for sex in (None, "male"))
    assert [each["normal_ranges"]["lv_ef_percent"]["low"] for each in (header, given)] == [51, 47]
    assert not [key for key in header["normal_ranges"] if key.endswith("m2")]
    assert "height or weight is unknown" in header["normal_ranges_note"]


def test_a_sites_table_takes_the_place_of_ours(results, tmp_path):
    lines = "Our ranges\n\nQuantity;Sex;Age from years;Low;High;Source\nLV_EF_percent;any;20;57,5;70;Local study\n"
    (tmp_path / "ours.csv").write_text(lines, "utf-16")
    rated = with_normal_ranges(results, read_range_table(tmp_path / "ours.csv"))
    assert rated["normal_ranges"] == {"lv_ef_percent": {"low": 57.5, "high": 70, "verdict": "low"}}
    assert ("Local study" in rated["normal_ranges_note"], "Raisi" in rated["normal_ranges_note"]) == (True, False)
    assert flattened(rated)["lv_ef_percent_verdict"] == "low"


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("", "holds no ranges"),
        ("lv_evd_ml,male,18,1,2", "line 2 .* no single value"),
        ("lv_ef_percent,1,18,1,2", "sex '1'"),
        ("lv_ef_percent,m,18,70,50", "not less than"),
        ("lv_ef_percent,m,18,50%,70", "no number"),
        ("lv_ef_percent,m,18,50,5,70", "more values"),
        ("lv_ef_percent,m,18,50,70\nlv_ef_percent,any,18,51,70", "line 3 .* another range"),
    ],
)
def test_a_faulty_table_is_refused_with_its_line(tmp_path, lines, cause):
    (tmp_path / "ours.csv").write_text(HEADER + lines)
    with pytest.raises(InputError, match=cause):
        read_range_table(tmp_path / "ours.csv")
