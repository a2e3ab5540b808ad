import re
import shutil
from dataclasses import replace

import numpy as np
import pydicom
import pytest
from cli.conftest import PATIENT

from cardiacmr import phantom, read_labels, read_study
from cardiacmr.io import write_labels
from cardiacmr.io.folder.review_file import StoredReview, write_review
from cardiacmr.io.formats.markups import markups_of, read_valve_points
from cardiacmr.io.formats.nifti import write_nifti
from cardiacmr.results.review import Review

QUICK = ("--cine-method", "fuzzy")


@pytest.fixture(scope="module")
def examination(heart, infarct, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examination")
    patient = replace(PATIENT, study_date="20250301")
    phantom.write_examination(*(replace(each, study=replace(each.study, patient=patient)) for each in (heart, infarct)), folder)
    return folder


@pytest.fixture
def without(examination, tmp_path):
    """A copy that lacks the files of a pattern."""
    return lambda *names, to="copy": shutil.copytree(examination, tmp_path / to, ignore=shutil.ignore_patterns(*names))


def test_an_examination_gives_each_tasks_results_and_one_report(cardiacmr, examination, tmp_path, results):
    done = cardiacmr("exam", examination, "--out", tmp_path / "out", "--age", 61, "--export", "dicom-sr", *QUICK)
    assert sorted(path.name for path in tmp_path.glob("out/[!.]*")) == ["cine", "findings.txt", "report.html", "scar"]
    assert done.out.startswith((tmp_path / "out/findings.txt").read_text("utf-8"))
    assert ("women aged 60 to 69" in done.out, "LAD territory" in done.out) == (True, True)
    assert "Quibble Zora" in (tmp_path / "out/report.html").read_text("utf-8")
    assert b"Lesion 1: " in (tmp_path / "out/scar/sr.dcm").read_bytes()
    assert "Normal Range Lower Limit" in str(pydicom.dcmread(tmp_path / "out/cine/sr.dcm"))
    cardiacmr("cine", examination, "--out", tmp_path / "one", "--age", 61, "--method", "fuzzy", "--no-report")
    assert results(tmp_path / "out/cine") == results(tmp_path / "one")
    assert "--overwrite" in cardiacmr("exam", examination, "--out", tmp_path / "out").err
    assert "whole examination" in cardiacmr("cine", examination, "--out", tmp_path / "out", "--overwrite").err
    assert "single stack" in cardiacmr("exam", examination, "--out", tmp_path / "one", "--overwrite").err

    words = ["--out", tmp_path / "later", "--prior", tmp_path / "out", "--anonymous", *QUICK]
    assert "same examination" in cardiacmr("exam", examination, *words).err
    for path in shutil.copytree(examination, tmp_path / "follow-up").glob("*.dcm"):
        image = pydicom.dcmread(path)
        image.StudyDate = "20260301"
        image.save_as(path)
    later = cardiacmr("exam", tmp_path / "follow-up", *words)
    mass = results(tmp_path / "out/scar")["scar_mass_g"]
    assert f"enhancement {mass:.1f} g (was {mass:.1f})" in later.out
    files = [path.read_bytes() for path in tmp_path.glob("later/**/*") if path.is_file()]
    assert (b"Earlier" in b"".join(files), [each for each in files if b"Quibble" in each or b"ID77413" in each]) == (True, [])
    assert "--prior" in cardiacmr("exam", examination, "--out", tmp_path / "out", "--prior", tmp_path / "out", "--overwrite").err


def test_a_refused_part_stops_no_other_and_leaves_no_earlier_result_in_its_place(cardiacmr, examination, without, tmp_path):
    out, words = tmp_path / "out", ("--out", tmp_path / "out", "--no-report", "--overwrite", *QUICK)
    cardiacmr("exam", examination, *words)
    earlier = (out / "scar/results.json").read_bytes()
    (out / "scar/notes.txt").write_text("mine")
    broken = without("scar-0004.dcm", "scar-0005.dcm")
    assert "may name a patient" in cardiacmr("exam", broken, *words, "--anonymous").err
    done = cardiacmr("exam", broken, *words)
    assert (done.code, "Late enhancement was not assessed" in done.err) == (0, True)
    assert "Late enhancement: not assessed. " in (out / "findings.txt").read_text("utf-8")
    assert ([path.name for path in out.glob("scar/*")], (out / "scar.kept-1/results.json").read_bytes()) == (
        ["notes.txt"],
        earlier,
    )


def test_where_no_part_can_be_analysed_nothing_is_written(cardiacmr, examination, tmp_path):
    done = cardiacmr("exam", examination, "--out", tmp_path / "out", "--height", 1.8, "--weight", 80)
    assert (done.code, done.err.count("not plausible"), (tmp_path / "out").exists()) == (1, 1, False)
    assert "--scar-rv-insertion" in cardiacmr("exam", examination, "--out", tmp_path, "--rv-insertion", 1, 2, 3).err


def test_a_still_stack_beside_a_cine_is_late_enhancement_only_on_the_users_word(cardiacmr, without, tmp_path):
    folder = without()
    for path in folder.glob("scar-*"):
        image = pydicom.dcmread(path)
        image.SeriesDescription, image.ScanningSequence, image.ImageType = "SA", "GR", ["ORIGINAL", "PRIMARY", "M"]
        del image.InversionTime
        image.save_as(path)
    assert "--series" in cardiacmr("exam", folder, "--out", tmp_path / "a", "--no-report", *QUICK).err
    cardiacmr("exam", folder, "--out", tmp_path / "b", "--no-report", "--series", 2, *QUICK)
    assert [sorted(path.parent.name for path in tmp_path.glob(f"{out}/*/results.json")) for out in "ab"] == [
        ["cine"],
        ["cine", "scar"],
    ]


def test_two_image_files_and_corrected_labels_make_an_examination(cardiacmr, heart, infarct, tmp_path, results):
    words = []
    for task, made in (("scar", infarct), ("cine", heart)):
        write_nifti(tmp_path / f"{task}.nii", made.study.pixels, made.study)
        write_labels(tmp_path / f"{task}-labels.nii", made.labels, made.study)
        words = [tmp_path / f"{task}.nii", *words, f"--{task}-labels", tmp_path / f"{task}-labels.nii"]
    assert cardiacmr("exam", *words, "--out", tmp_path / "out", "--no-report", "--rv-es-phase", 1).code == 0
    assert results(tmp_path / "out/scar")["scar_mass_g"] == pytest.approx(infarct.scar_mass_g)
    assert results(tmp_path / "out/cine")["rv_es_phase"] == 1


def test_valve_points_are_tracked_written_out_and_kept_by_a_cohort(cardiacmr, tmp_path, results):
    made = phantom.examination_phantom(phases=10, shape=(96, 96), pixel_mm=2.2)
    phantom.write_examination(*made, study := tmp_path / "studies/a")
    write_labels(tmp_path / "true.nii", made[0].labels, made[0].study)
    (tmp_path / "points.mrk.json").write_text(markups_of(made[0].valve_points(0)))
    words = ["measure", "cine", study, "--labels", tmp_path / "true.nii", "--no-report", "--out", out := tmp_path / "out/a"]
    assert cardiacmr(*words, "--valve-points", tmp_path / "points.mrk.json").code == 0
    first = results(out)
    assert {point.phase for point in read_valve_points(out / "valve-points.mrk.json")} == set(range(10))
    assert first["mapse_mm"] == pytest.approx(10, abs=2)
    cardiacmr("batch", "cine", study.parent, "--out", out.parent, "--no-report", "--jobs", 1)
    assert ((out / "origin.json").exists(), results(out)["lv_volumes_ml"]) == (True, first["lv_volumes_ml"])
    assert cardiacmr(*words, "--share", "lv", 0, 3, 40).code == 2


def test_a_cohort_of_examinations_has_one_row_each_resumes_and_keeps_corrections(cardiacmr, without, tmp_path, rows, results):
    whole = without(to="studies/a")
    without("scar-0004.dcm", "scar-0005.dcm", to="studies/b")
    (tmp_path / "people.csv").write_text("study,height,weight,age (years)\na,180,80,90+\nb,170,70,40-49\n")
    words = ["batch", "exam", tmp_path / "studies", "--out", tmp_path / "out", "--jobs", 1, "--no-report", *QUICK]
    words += ["--demographics", tmp_path / "people.csv"]
    assert "no number of years" in cardiacmr(*words).err
    a, b = rows().values()
    assert [float(a[key]) for key in ("lv_edv_ml", "lge_lv_mass_g", "age_years")] == [
        results(tmp_path / "out/a/cine")["lv_edv_ml"],
        results(tmp_path / "out/a/scar")["lv_mass_g"],
        90,
    ]
    assert (a["lv_ef_percent_verdict"] in ("low", "normal", "high"), b["lv_ef_percent_verdict"]) == (True, "")
    assert (b["status"], "scar_refused" in b["flags"], b["reason"].startswith("Late enhancement: ")) == ("ok", True, True)
    assert "2 were finished before" in cardiacmr(*words).out

    labels, study = tmp_path / "out/a/cine/labels.nii.gz", read_study(whole)
    drawn = read_labels(labels, study)
    index = np.flatnonzero((drawn[0] == 1).any((1, 2)))[-2]
    choice = ["--share", "lv", 0, index, 0.5, "--no-report", "--overwrite"]
    assert cardiacmr("measure", "cine", whole, "--labels", labels, "--out", labels.parent, *choice).code == 0
    (tmp_path / "out/b/origin.json").unlink()  # as a kill between a part and the rest leaves it
    assert "0 were finished before" in cardiacmr(*words).out
    assert (rows()["a"]["edited"], results(labels.parent)["lv_slice_shares"][0][index]) == ("True", 0.5)
    assert f"{float(rows()['a']['lv_edv_ml']):.0f} mL" in (tmp_path / "out/a/findings.txt").read_text("utf-8")
    assert np.array_equal(read_labels(labels, study), drawn)
    assert [row["status"] for row in rows().values()] == ["ok", "ok"]


def test_an_anonymous_cohort_of_examinations_names_no_one(cardiacmr, without, tmp_path):
    folder = without(to="studies/Quibble Zora")
    (folder / "scar-0004.dcm").rename(folder / "Quibble.dcm").write_bytes((folder / "scar-0005.dcm").read_bytes()[:-3000])
    done = cardiacmr("batch", "exam", folder.parent, "--out", tmp_path / "out", "--jobs", 1, "--anonymous", *QUICK)
    assert (done.code, (tmp_path / "out/study-0001/report.html").exists()) == (0, True)
    assert "Late enhancement: not assessed. " in (tmp_path / "out/study-0001/findings.txt").read_text("utf-8")
    for path in tmp_path.glob("out/**/*"):
        assert not re.search(b"Quibble|ID77413", path.name.encode() + (path.read_bytes() if path.is_file() else b""))


def test_correcting_one_part_takes_the_outdated_findings_away(cardiacmr, examination, tmp_path):
    assert cardiacmr("exam", examination, "--out", tmp_path, *QUICK).code == 0
    again = [
        "measure",
        "cine",
        examination,
        "--labels",
        tmp_path / "cine/labels.nii.gz",
        "--out",
        tmp_path / "cine",
        "--overwrite",
    ]
    assert cardiacmr(*again, "--share", "lv", 0, 3, 0, "--share", "lv", 0, 4, 1).code == 2
    assert cardiacmr(*again, "--es-phase", 3).code == 0
    assert sorted(path.name for path in tmp_path.glob("[!.]*")) == ["cine", "scar"]


def test_no_run_takes_corrected_or_signed_work_away(cardiacmr, examination, tmp_path, infarct, results):
    out = tmp_path / "out"
    exam, cine_labels = (
        ["exam", examination, "--out", out, "--overwrite", "--no-report", *QUICK],
        ["--cine-labels", tmp_path / "cine.nii.gz"],
    )
    write_labels(tmp_path / "mine.nii.gz", infarct.labels, infarct.study)
    assert cardiacmr(*exam, "--scar-labels", tmp_path / "mine.nii.gz").code == 0
    shutil.copy(out / "cine/labels.nii.gz", tmp_path / "cine.nii.gz")
    for typing_error in (["--ed-phase", 99], ["--cine-labels", tmp_path / "typo.nii.gz"]):
        assert cardiacmr(*exam, *typing_error).code == 1
    write_review(out, StoredReview(Review(status="signed", reader="Reader 1")))
    assert "signed" in cardiacmr(*exam, *cine_labels).err
    assert "review.json" in cardiacmr(*exam, *cine_labels, "--scar-labels", tmp_path / "mine.nii.gz", "--anonymous").err
    assert (results(out / "scar")["edited"], (out / "cine/results.json").exists()) == (True, True)
    (out / "review.json").unlink()
    assert cardiacmr(*exam, *cine_labels).code == 0
    assert np.array_equal(read_labels(out / "scar/labels.kept-1.nii.gz", infarct.study), infarct.labels)
