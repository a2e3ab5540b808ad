"""Small studies on disk, and the command line run in this process."""

import csv
import json
import shutil
from dataclasses import dataclass, replace

import pytest

from cardiacmr import phantom
from cardiacmr.cli.main import main
from cardiacmr.io import write_labels
from cardiacmr.study import Patient

PATIENT = Patient(name="Quibble^Zora", id="ID77413", sex="F")


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cardiacmr(capfd):
    def run(*words):
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        return Outcome(code, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def heart():
    return phantom.cine_phantom(phases=4, shape=(112, 112), pixel_mm=2.0)


@pytest.fixture(scope="session")
def infarct():
    return phantom.lge_phantom(shape=(96, 96), pixel_mm=1.8)


@pytest.fixture(scope="session")
def cine_folder(heart, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cine")
    phantom.write_dicom(replace(heart.study, patient=PATIENT), folder, task="cine")
    return folder


@pytest.fixture(scope="session")
def lge_folder(infarct, tmp_path_factory):
    """DICOM files, and the true labels in `Contours/`."""
    folder = tmp_path_factory.mktemp("lge")
    phantom.write_dicom(replace(infarct.study, patient=PATIENT), folder, task="scar")
    write_labels(folder / "Contours/true.nii.gz", infarct.labels, infarct.study)
    return folder


@pytest.fixture
def cohort(lge_folder, tmp_path):
    """Makes `studies/` of copies with the given names, and returns the command that analyses them into `out/`."""

    def make(*names):
        for name in names:
            shutil.copytree(lge_folder, tmp_path / "studies" / name)
        words = ["batch", "scar", tmp_path / "studies", "--out", tmp_path / "out", "--method", "nsd", "--no-report"]
        return [*map(str, words), "--contours", "Contours/*.nii.gz"]

    return make


@pytest.fixture
def rows(tmp_path):
    """Reads `out/cohort.csv`."""

    def read():
        with (tmp_path / "out/cohort.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["study"]: row for row in csv.DictReader(file)}

    return read


@pytest.fixture
def results():
    return lambda folder: json.loads((folder / "results.json").read_bytes())
