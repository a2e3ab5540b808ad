"""Fixtures that all tests share. The phantoms are read-only: copy their arrays to change them."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from cardiacmr import phantom

settings.register_profile(
    "quick", max_examples=25, derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")


def _read_only(made: phantom.Phantom) -> phantom.Phantom:
    for array in (made.study.pixels, made.labels, made.papillary):
        array.flags.writeable = False
    return made


@pytest.fixture(scope="session")
def cine_phantom() -> phantom.Phantom:
    return _read_only(phantom.cine_phantom())


@pytest.fixture(scope="session")
def lge_phantom() -> phantom.Phantom:
    return _read_only(phantom.lge_phantom())


@pytest.fixture(scope="session")
def data_folder() -> Path:
    if not os.environ.get("CARDIACMR_DATA"):
        pytest.skip("needs the public data sets: set CARDIACMR_DATA to their folder")
    return Path(os.environ["CARDIACMR_DATA"])
