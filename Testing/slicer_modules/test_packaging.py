"""The extension as CMake installs it, as a dropped folder shows it, and as Slicer's harness tests it."""

import ast
import json
import shutil
import subprocess
import sys
import unittest
from importlib import import_module
from pathlib import Path

import pytest
import slicer

ROOT, HERE = Path(__file__).parents[2], Path(__file__).parent
MODULES = ["CardiacMyoSeg", "CardiacScarQuant"]


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder, cmake = tmp_path_factory.mktemp("build"), shutil.which("cmake", path=Path(sys.executable).parent) or "cmake"
    compilers = "-DCMAKE_C_COMPILER_WORKS=ON", "-DCMAKE_CXX_COMPILER_WORKS=ON"
    subprocess.run([cmake, "-S", ROOT, "-B", folder, f"-DSlicer_DIR={HERE / 'slicer_host'}", *compilers], check=True)
    subprocess.run([cmake, "--install", folder, "--prefix", folder / "installed"], check=True)
    return folder


@pytest.fixture
def installed(build):
    return build / "installed/lib/Slicer-5.12/qt-scripted-modules"


@pytest.fixture
def packages(host):
    return import_module("cardiacmr.panels.packages")


def test_cmake_installs_every_file_of_the_package_and_registers_the_self_tests(build, installed):
    assert files_in(installed / "cardiacmr") == files_in(ROOT / "src/cardiacmr") | {Path("pyproject.toml")}
    assert list(installed.glob("cardiacmr/weights/*.onnx"))
    assert sorted(path.stem for path in installed.glob("Resources/Icons/*")) == MODULES
    assert (build / "registered-tests.txt").read_text().split() == [f"{name}.py" for name in MODULES]


def test_the_installed_modules_open_with_slicers_own_packages_and_analyse_once_the_rest_is_there(installed, packages, tmp_path):
    blocked = list(map(packages.module_of, packages.requirements()))
    assert "onnxruntime" in blocked
    run = subprocess.run(
        [sys.executable, HERE / "first_use.py", installed, *blocked], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout.splitlines()[-4:] == [str(installed), *MODULES, "network"]


@pytest.mark.parametrize("name", MODULES)
def test_dropping_the_folder_on_slicer_finds_the_module(host, name):
    (path,) = (ROOT / name).glob("*.py")
    (found,) = [node for node in ast.parse(path.read_text("utf-8")).body if isinstance(node, ast.ClassDef) and node.name == name]
    assert [base.id for base in found.bases] == ["ScriptedLoadableModule"]
    assert "not a medical device" in host.modules[name].instance.parent.helpText


def test_the_catalog_entry_has_the_schemas_keys_and_its_pictures_exist():
    entry = json.loads((ROOT / "CardiacMR.json").read_bytes())
    optional = {"scm_revision", "scm_type", "build_dependencies", "build_subdirectory", "enabled", "tier"}
    assert entry.keys() - optional == {"$schema", "category", "scm_url"}
    for picture in ("Resources/Icons/CardiacMR.png", "Resources/Screenshots/overview.png"):
        assert picture in (ROOT / "CMakeLists.txt").read_text("utf-8")
        assert (ROOT / picture).is_file()


def test_reload_and_test_passes_without_any_data(host, monkeypatch, capsys):
    monkeypatch.delenv("CARDIACMR_DATA", raising=False)
    host.modules["CardiacScarQuant"].CardiacScarQuantTest().runTest()
    assert [line.split(":")[0] for line in capsys.readouterr().out.splitlines()] == ["Skipped", "Passed"]


def test_reload_and_test_asks_before_it_closes_a_scene_with_data(host, scar):
    before = slicer.mrmlScene.GetNumberOfNodes()
    host.answers.append(False)
    host.modules["CardiacScarQuant"].CardiacScarQuantTest().runTest()
    assert (slicer.mrmlScene.GetNumberOfNodes(), scar.current().results["scar_mass_g"] > 0) == (before, True)


def test_after_reload_the_module_still_follows_the_views(host, red_view, scar, infarct):
    panel = host.reload("CardiacScarQuant").panel
    assert panel.case.analysis.results == scar.analysis.results
    slicer.util.setSliceViewerLayers(background=(volume := slicer.util.addVolumeFromArray(infarct.study.pixels[0])))
    host.settle()
    assert panel.case.volume is volume


def test_sample_data_opens_the_demo_in_its_module(host):
    assert list(host.samples) == ["Cardiac Function phantom", "Cardiac Scar phantom"]
    host.samples["Cardiac Scar phantom"]()
    host.settle()
    assert (host.current, host.widget(host.current).panel.case.images.name) == ("CardiacScarQuant", "Scar phantom")


def run_harness(host, name, *names):
    outcome = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromNames([f"{name}Test.{each}" for each in names], host.modules[name]).run(outcome)
    assert (outcome.testsRun, outcome.errors, outcome.failures, outcome.skipped) == (len(names), [], [], [])


def test_the_harness_test_of_the_cine_module_passes(host):
    run_harness(host, "CardiacMyoSeg", "test_the_phantom_is_measured_corrected_and_saved")


@pytest.mark.parametrize(("name", "case"), [("CardiacMyoSeg", "sunnybrook/SC-HF-I-01"), ("CardiacScarQuant", "emidec/Case_P073")])
def test_with_a_data_folder_the_harness_reproduces_the_papers(host, data_folder, monkeypatch, tmp_path, name, case):
    shutil.copytree(data_folder / case, copy := tmp_path / case)
    (copy.parent / "cases.csv").write_text(f"case,split\n{copy.name},test\n")
    monkeypatch.setenv("CARDIACMR_DATA", str(tmp_path))
    run_harness(host, name, "test_the_papers_are_reproduced")
