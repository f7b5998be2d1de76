import os
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from click.testing import CliRunner
from hypothesis import settings

from footwise_tools.cli import main
from tests.rig.fake_lgpio import FakeLgpio

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

REAL_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session", autouse=True)
def own_record_of_outputs(tmp_path_factory):
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA.is_dir():
        pytest.skip("the real data (../shared/data) is not here")
    return REAL_DATA


@pytest.fixture(scope="session")
def footwise():
    """Runs the command in this process. A traceback fails the test."""
    return lambda *args: CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)


@pytest.fixture
def pi(monkeypatch, tmp_path_factory):
    """A Pi's header. `levels` holds each output's history."""
    levels = {}
    header = FakeLgpio(
        tmp_path_factory.mktemp("header"), lambda pin, level: levels.setdefault(pin, []).append(level)
    )
    header.levels = levels
    return header.fit(monkeypatch)
