import csv
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from cardiacmr.cohort import work
from cardiacmr.cohort.case import CohortCase
from cardiacmr.cohort.local import DIED, run_locally
from cardiacmr.cohort.tables import write_tables
from cardiacmr.errors import InputError, Private
from cardiacmr.measure.table import headlines
from cardiacmr.options import ScarOptions
from cardiacmr.pipeline.job import Job


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def written(folder):
    return {path.parent.name: path.stat().st_mtime_ns for path in folder.glob("[!.]*/results.json")}


def text_under(folder):
    return "".join(f"{path.name} {path.read_text('latin-1') if path.is_file() else ''}" for path in folder.rglob("*"))


def test_a_cine_cohort_gives_the_numbers_of_single_runs_and_a_row_for_a_bad_study(
    cardiacmr, cine_folder, tmp_path, rows, results
):
    shutil.copytree(cine_folder, tmp_path / "studies/a")
    shutil.make_archive(tmp_path / "studies/b", "zip", cine_folder)
    (tmp_path / "studies/broken.zip").write_bytes(b"PK not a zip")
    (tmp_path / "studies/.DS_Store").touch()
    done = cardiacmr("batch", "cine", tmp_path / "studies", "--out", tmp_path / "out", "--jobs", 2)
    cardiacmr("cine", cine_folder, "--out", tmp_path / "single", "--no-report")
    assert done.code == 0
    assert results(tmp_path / "out/a") == results(tmp_path / "out/b.zip") == results(tmp_path / "single")
    assert {name: row["status"] for name, row in rows().items()} == {"a": "ok", "b.zip": "ok", "broken.zip": "failed"}
    assert float(rows()["a"]["lv_ef_percent"]) == results(tmp_path / "single")["lv_ef_percent"]
    assert "broken zip" in rows()["broken.zip"]["reason"]
    assert 'href="a/report.html"' in (tmp_path / "out/index.html").read_text()
    assert (
        "Quibble"
        not in done.out + done.err + (tmp_path / "out/cohort.csv").read_text() + (tmp_path / "out/index.html").read_text()
    )
    assert not multiprocessing.active_children()


def test_results_are_reused_only_for_the_same_input_and_settings(cardiacmr, cohort, tmp_path, rows):
    command, out = [*cohort("a", "b"), "--jobs", 1], tmp_path / "out"
    cardiacmr(*command)
    first, table = written(out), rows()
    assert "2 were finished before" in cardiacmr(*command).out
    refused = cardiacmr(*command, "--set", "n=6")
    assert (refused.code, "--overwrite" in refused.err, written(out), rows()) == (1, True, first, table)

    os.utime(next((tmp_path / "studies/b").glob("*.dcm")), (0, 0))
    assert "(1 of 2)" in cardiacmr(*command).err
    assert cardiacmr(*command, "--overwrite").code == 0
    assert [name for name in first if written(out)[name] != first[name]] == ["b"]

    assert cardiacmr(*command, "--overwrite", "--set", "n=6").code == 0
    assert float(rows()["a"]["scar_mass_g"]) < float(table["a"]["scar_mass_g"])


def test_a_correction_measured_into_a_study_s_folder_enters_the_table(cardiacmr, cohort, infarct, tmp_path, rows):
    command, study = cohort("a"), tmp_path / "studies/a"
    cardiacmr(*command)
    into = ["--out", tmp_path / "out/a", "--overwrite", "--no-report"]
    cardiacmr("measure", "scar", study, "--labels", study / "Contours/true.nii.gz", *into)
    assert cardiacmr(*command, "--overwrite").code == 0
    assert rows()["a"]["edited"] == "True"
    assert float(rows()["a"]["scar_mass_g"]) == pytest.approx(infarct.scar_mass_g, rel=1e-4)
    cardiacmr("scar", study, "--method", "fwhm", "--contours", study / "Contours/true.nii.gz", *into)
    assert "other settings" in cardiacmr(*command).err


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.skipif(os.name != "posix", reason="sends signals")
def test_a_run_stopped_in_mid_write_leaves_no_worker_and_resumes(cardiacmr, cohort, tmp_path, rows, stop):
    command, out = [*cohort(*"abcdefgh"), "--jobs", "1"], tmp_path / "out"
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it, and its children would too
    with subprocess.Popen([sys.executable, "-m", "cardiacmr", *command], stderr=subprocess.PIPE, text=True) as run:
        wait_for(lambda: (out / "b").exists())
        workers = psutil.Process(run.pid).children()
        run.send_signal(stop)
        assert "Traceback" not in run.communicate()[1]  # ends only when the workers, too, have let go of the pipe
    assert workers
    (out / "h/.cardiacmr-unfinished-1").mkdir(parents=True)
    before = written(out)
    assert 0 < len(before) < 8
    assert cardiacmr(*command).code == 0
    assert before.items() <= written(out).items()
    assert [row["status"] for row in rows().values()] == ["ok"] * 8
    assert len({row["scar_mass_g"] for row in rows().values()}) == 1


def test_a_process_that_dies_costs_only_its_own_study():
    items = ["'first'", "__import__('os')._exit(9)", "__import__('os').environ['OMP_NUM_THREADS']"]
    assert dict(run_locally(eval, items, jobs=1)) == dict(zip(items, ["first", DIED, "1"], strict=True))


def test_an_anonymous_run_keeps_every_name_in_the_key_alone(cardiacmr, cohort, tmp_path, rows):
    command = [*(word for word in cohort("Mulberry", "=Tamarind") if word != "--no-report"), "--anonymous", "--jobs", 1]
    (tmp_path / "studies/Wintergreen.nii.gz").write_bytes(b"no image")
    done = cardiacmr(*command)
    shutil.copytree(tmp_path / "studies/Mulberry", tmp_path / "studies/Aniseed")
    again = cardiacmr(*command)
    assert (done.code, again.code, "2 were finished before" in again.out) == (0, 0, True)
    with (tmp_path / "out-key.csv").open(encoding="utf-8-sig") as file:
        key = {row["entry"]: row["study"] for row in csv.DictReader(file)}
    assert key == {
        "'=Tamarind": "study-0001",
        "Mulberry": "study-0002",
        "Wintergreen.nii.gz": "study-0003",
        "Aniseed": "study-0004",
    }
    assert [name for name, row in rows().items() if row["status"] == "failed"] == ["study-0003"]
    everything = text_under(tmp_path / "out") + done.out + done.err
    assert not [name for name in ("Mulberry", "Tamarind", "Wintergreen", "Aniseed", "Quibble", "ID77413") if name in everything]


@pytest.mark.parametrize(
    "error", [lambda path: InputError("The file ", Private(path)), lambda path: OSError(5, "I/O error", path)]
)
@pytest.mark.parametrize("anonymous", [False, True])
def test_a_reason_names_a_study_s_file_only_in_a_named_run_and_never_its_whole_path(tmp_path, monkeypatch, error, anonymous):
    def fail(case):
        raise error(str(case.entry / "Zora Q/IM1"))

    monkeypatch.setattr(work, "status_of", fail)
    job = Job(options=ScarOptions(), anonymous=anonymous)
    reason = work.analyse_case(CohortCase(tmp_path / "Mulberry", tmp_path / "out", job, overwrite=False))
    assert ("Mulberry" in reason, "Zora" in reason, str(tmp_path) in reason) == (not anonymous, not anonymous, False)


def test_an_anonymous_run_is_not_mixed_with_named_results(cardiacmr, cohort, tmp_path):
    (tmp_path / "out/Mulberry").mkdir(parents=True)
    (tmp_path / "out/Mulberry/results.json").write_text("{}")
    assert "new folder" in cardiacmr(*cohort("Mulberry"), "--anonymous", "--overwrite").err


def test_the_index_lists_flagged_studies_first_and_names_stay_text(tmp_path, rows):
    values = {"status": "ok", "reason": "", "edited": False}
    values |= dict.fromkeys(headlines("scar"))
    table = [
        {"study": "clean", "flags": ""} | values,
        {"study": "=1+1", "status": "failed", "flags": "", "reason": "<b>bad"},
        {"study": '<img src="x">#', "flags": "broken_ring"} | values,
    ]
    (tmp_path / "out" / table[2]["study"]).mkdir(parents=True)
    (tmp_path / "out" / table[2]["study"] / "report.html").touch()
    by_folder = {
        tmp_path / "out" / row["study"]: row | {"review_status": "unread", "reader": "", "signed_at": ""} for row in table
    }
    write_tables(tmp_path / "out", by_folder, anonymous=False, warn=print)
    page = (tmp_path / "out/index.html").read_text()
    assert page.index("&lt;img") < page.index("&lt;b&gt;bad") < page.index("clean")
    assert ("<img" in page, "%23/report.html" in page) == (False, True)
    assert "'=1+1" in rows()


def test_demographics_index_the_values_and_a_table_among_the_studies_is_no_study(cardiacmr, cohort, tmp_path, rows):
    command, table = cohort("007", "b"), tmp_path / "studies/people.csv"
    table.write_text("Study;Height (m);Weight;Sex\n7;1,80;80;male\nnobody;1,70;70;f\n")
    done = cardiacmr(*command, "--jobs", 1, "--demographics", table)
    assert (rows()["007"]["bsa_m2"], rows()["007"]["sex"]) == ("2.0", "male")
    assert list(rows()) == ["007", "b"]
    assert ("not used: 3" in done.err, "no line for 1 of" in done.err) == (True, True)


def test_a_cohort_without_one_good_study_is_a_refusal(cardiacmr, cohort, tmp_path):
    (tmp_path / "studies").mkdir()
    assert "is empty" in cardiacmr(*cohort()).err
    (tmp_path / "studies/notes.txt").write_text("no study")
    done = cardiacmr(*cohort())
    assert (done.code, "No study could be analysed" in done.err) == (1, True)


def test_results_are_never_written_among_a_study_s_files(cardiacmr, cohort, tmp_path):
    for out in ("studies", "studies/a/results", "."):
        assert "beside the studies" in cardiacmr(*cohort(*["a"] * (out == "studies")), "--out", tmp_path / out).err


def test_a_removed_study_stops_no_run_once_its_row_is_dropped(cardiacmr, cohort, tmp_path, rows):
    command = cohort("a", "b")
    cardiacmr(*command)
    shutil.rmtree(tmp_path / "studies/b")
    assert [cardiacmr(*command, *more).code for more in ((), ["--overwrite"], ())] == [1, 0, 0]
    assert list(rows()) == ["a"]


def test_a_batch_proposes_long_axis_points_and_keeps_them_after_a_correction(cardiacmr, data_folder, tmp_path):
    (tmp_path / "studies").mkdir()
    study, folder = shutil.copy(data_folder / "examination/siemens.zip", tmp_path / "studies"), tmp_path / "out/siemens.zip"
    command = ["batch", "cine", tmp_path / "studies", "--out", tmp_path / "out", "--no-report", "--jobs", 1]
    cardiacmr(*command)
    proposed = (folder / "proposed-points.mrk.json").read_bytes()
    cardiacmr("measure", "cine", study, "--labels", folder / "labels.nii.gz", "--out", folder, "--overwrite", "--no-report")
    assert "1 analysed" in cardiacmr(*command).out
    assert (folder / "proposed-points.mrk.json").read_bytes() == proposed
