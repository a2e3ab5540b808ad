import ast
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from measure.shapes import beating, cine, scar
from results.manual import DOCS, LISTS, current

import cardiacmr
from cardiacmr.errors import InputError
from cardiacmr.measure.table import flattened, rows_of
from cardiacmr.results import FORMAT_VERSION, quantities, read_results
from cardiacmr.results.tasks import declared_keys
from cardiacmr.results.warnings import declared_warnings, worded_for_slicer

SOURCE = Path(cardiacmr.__file__).parent


@pytest.fixture(params=[cine, scar])
def results(request):
    return request.param(beating([1]), height_cm=180, weight_kg=80)


def test_results_hold_the_declared_keys_and_their_indexed_twins(results):
    twins = {f"{key}_per_m2" for key, quantity in quantities(results["task"]).items() if quantity.indexed}
    assert set(results) == {*declared_keys(results["task"]), *twins}
    assert results["lv_mass_g_per_m2"] == pytest.approx(results["lv_mass_g"] / 2)


def test_a_cohorts_row_has_no_column_for_a_list_that_is_null(results):
    row = flattened(results)
    assert row["lv_mass_g_per_m2"] == results["lv_mass_g_per_m2"]
    assert not [key for key in row if key.startswith(("segment_", "map_", "slice_grey", "rv_volumes", "phase_times", "warn"))]


def test_what_is_not_measured_has_no_unit():
    texts = {row.key: row.text_with_unit for row in rows_of(cine(beating([1, 0.5]) % 2))}
    assert (texts["lv_mass_g"], texts["lv_ef_percent"]) == ("n/a", "50%")


@pytest.mark.parametrize("page", LISTS)
def test_the_manual_lists_what_is_declared(page):
    assert (DOCS / page).read_text("utf-8") == current(page), "run: python Testing/results/manual.py"


def test_no_warning_is_made_without_a_declaration():
    calls = [
        f"{path.relative_to(SOURCE)}:{node.lineno}"
        for path in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Notice" and node.args and path.name != "kind.py"
    ]
    assert calls == []


def test_in_slicer_no_warning_names_an_option():
    assert [kind.code for kind in declared_warnings() if " --" in worded_for_slicer(f"{kind.text} {kind.remedy}")] == []


def test_mypy_rejects_a_misspelt_key(tmp_path):
    pytest.importorskip("mypy")
    script = "from cardiacmr.results.cine import CineResults\nr: CineResults\nr['lv_edv_ml']\nr['lv_evd_ml']"
    (tmp_path / "mypy.ini").write_text("[mypy]\nfollow_imports = skip\n[mypy-cardiacmr.results.*]\nfollow_imports = silent")
    environment = os.environ | {"MYPYPATH": str(SOURCE.parent)}
    command = [sys.executable, "-m", "mypy", "-c", script]
    found = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    assert '<string>:4: error: TypedDict "CineResults" has no key "lv_evd_ml"' in found
    assert "Found 1 error" in found


def test_results_of_version_1_gain_levels_and_keep_their_numbers(results, tmp_path):
    codes = {"segments_unknown": "note", "gap_in_stack": "check", "since_retired": "check"}
    warnings = [{"code": code, "text": "Text.", "slice": None, "phase": None} for code in codes]
    stored = {key: value for key, value in results.items() if key != "septum_turn"} | {"format_version": 1, "warnings": warnings}
    (tmp_path / "results.json").write_text(json.dumps(stored))
    read = read_results(tmp_path)
    assert {warning["code"]: warning["level"] for warning in read["warnings"]} == codes
    assert read | {"warnings": results["warnings"]} == results


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read"),
        ('{"format_version": 1, "ta', "damaged"),
        ("[]", "damaged"),
        ('{"format_version": 1, "task": "other"}', "damaged"),
        (json.dumps({"format_version": FORMAT_VERSION + 1}), "newer"),
    ],
)
def test_what_holds_no_readable_results_is_refused(tmp_path, content, cause):
    if content:
        (tmp_path / "results.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_results(tmp_path)
