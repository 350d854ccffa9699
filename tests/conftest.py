import os
from pathlib import Path

import pytest
from hypothesis import settings

import skyaid  # noqa: F401  (turns off the libraries' telemetry before any test imports them)
from sample import people as sample_people
from sample import scenes
from skyaid.models.folders import read_models
from skyaid.pipeline.stages import build_stages
from skyaid.settings import Settings

# Else each process of a server compiles all that it imports, and Ray gives up on a node that takes 30 s to start.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    if "data" in item.fixturenames:
        item.add_marker("data")
    if {"redis_url", "station", "seaweedfs"} & set(item.fixturenames) or item.path.parent.name == "platform":
        item.add_marker("server")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure. {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def private_store(tmp_path_factory, monkeypatch):
    """No test sees or changes the model sets of whoever runs it."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("store")))


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("SKYAID_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs the real data sets: set SKYAID_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def people():
    return sample_people.people()


@pytest.fixture(scope="session")
def search_stages():
    return build_stages(read_models("starter"), Settings(), threads=2)


@pytest.fixture(scope="session")
def assist_stages():
    return build_stages(read_models("starter"), Settings(mode="assist"), threads=2)


@pytest.fixture(scope="session")
def fly_over(tmp_path_factory):
    """6 s at 10 frames a second, in which three people pass."""
    path = tmp_path_factory.mktemp("footage") / "fly-over.mp4"
    return scenes.save(path, scenes.fly_over(60, (640, 360), step_px=5), 10)


@pytest.fixture(scope="session")
def first_aid(tmp_path_factory):
    path = tmp_path_factory.mktemp("footage") / "first-aid.mp4"
    return scenes.save(path, scenes.first_aid(80, (640, 360), fps=10), 10)
