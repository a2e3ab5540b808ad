import socket
import subprocess
import sys
import threading
import time

import pytest

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")


@pytest.fixture
def cluster(tmp_path):
    """A scheduler on loopback, and two workers that nothing restarts."""
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0", protocol="tcp") as scheduler:
        options = ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1", f"--local-directory={tmp_path}"]
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address, *options]
        workers = [subprocess.Popen([*command, f"--name={name}"], stderr=subprocess.DEVNULL) for name in ("doomed", "spared")]
        try:
            scheduler.wait_for_workers(2, timeout=300)
            yield scheduler, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cohort_on_dask_survives_a_killed_worker_and_equals_a_single_run(cardiacmr, cohort, cluster, tmp_path, rows, results):
    scheduler, (doomed, spared) = cluster
    names, lost, over = [f"study{number:02d}" for number in range(16)], [], threading.Event()

    def kill_in_mid_run():
        while not over.is_set() and not any((tmp_path / "out").glob("study*/results.json")):
            time.sleep(0.005)
        lost.extend(len(worker.processing) for worker in scheduler.scheduler.workers.values() if worker.name == "doomed")
        doomed.kill()

    killer = threading.Thread(target=kill_in_mid_run)
    killer.start()
    try:
        done = cardiacmr(*cohort(*names), "--scheduler", scheduler.scheduler_address)
    finally:
        over.set()
        killer.join()
    study = tmp_path / "studies" / names[0]
    cardiacmr(
        "scar", study, "--out", tmp_path / "one", "--method", "nsd", "--contours", study / "Contours/true.nii.gz", "--no-report"
    )
    assert done.code == 0
    assert lost[0] > 0
    assert (doomed.wait() != 0, spared.poll()) == (True, None)
    assert [row["status"] for row in rows().values()] == ["ok"] * len(names)
    assert all(results(tmp_path / "out" / name) == results(tmp_path / "one") for name in names)


def test_a_scheduler_that_does_not_answer_is_refused(cardiacmr, cohort):
    with socket.socket() as ours, distributed.client.dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        ours.bind(("127.0.0.1", 0))  # held, and never listening
        done = cardiacmr(*cohort("a"), "--scheduler", f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert (done.code, "No Dask scheduler answers" in done.err) == (1, True)
