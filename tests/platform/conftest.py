import io
import math
import time
from pathlib import Path

import pytest
from PIL import Image

from loadtests.bench.footage import repeated
from loadtests.servers import program
from loadtests.station import Station
from sample import scenes
from served import analysed, or_skip

DRILL_CPU_S = 20


def pytest_collection_modifyitems(items):
    """The shared station starts last, since even when idle it slows the tests that start their own."""
    places = [number for number, item in enumerate(items) if item.path.parent == Path(__file__).parent]
    ordered = sorted((items[number] for number in places), key=lambda item: "station" in item.fixturenames)
    for number, item in zip(places, ordered, strict=True):
        items[number] = item


@pytest.fixture(scope="package")
def station(tmp_path_factory):
    """At default settings but for one stream host, with every connection traced."""
    folder = tmp_path_factory.mktemp("station")
    with or_skip():
        trace = [
            program("strace"),
            "-f",
            "-qq",
            "--seccomp-bpf",
            "--trace=connect,sendmmsg",
            "-o",
            str(folder / "trace"),
        ]
        station = Station(folder, "--stream-host", "127.0.0.1", under=trace, CI="")
    with station:
        yield station


@pytest.fixture(scope="package")
def long_flight(tmp_path_factory):
    """48 s, which is several tasks."""
    path = tmp_path_factory.mktemp("footage") / "flight.mp4"
    return repeated(scenes.save(path, scenes.fly_over(60, (640, 360), step_px=5), 10, {"g": "20", "bf": "0"}), 8)


@pytest.fixture(scope="package")
def long_drill(tmp_path_factory, expected):
    """Several tasks, and as long as it must be on this machine for a fault to strike in mid-job."""
    path = tmp_path_factory.mktemp("footage") / "drill.mp4"
    scenes.save(path, scenes.first_aid(24, (320, 180), fps=2), 2, {"g": "4", "bf": "0"})
    analysed([path], path.parent / "warm-up", mode="assist")
    started = time.process_time()
    expected(path, "assist")
    return repeated(path, max(math.ceil(DRILL_CPU_S / (time.process_time() - started)), 4))


@pytest.fixture(scope="package")
def heavy_drill(tmp_path_factory):
    """48 s, for jobs that are stopped long before their end."""
    path = tmp_path_factory.mktemp("footage") / "drill.mp4"
    return repeated(scenes.save(path, scenes.first_aid(120, (640, 360), fps=10), 10, {"g": "20", "bf": "0"}), 4)


@pytest.fixture(scope="package")
def expected(tmp_path_factory):
    """What `analyze` gives."""
    known = {}

    def of(path, mode="search"):
        if (path, mode) not in known:
            known[path, mode] = analysed([path], tmp_path_factory.mktemp("analysed"), mode=mode)
        return known[path, mode]

    return of


@pytest.fixture(scope="package")
def photo(tmp_path_factory):
    Image.fromarray(next(scenes.fly_over(1, (640, 360)))).save(path := tmp_path_factory.mktemp("photo") / "photo.png")
    return path


@pytest.fixture(scope="package")
def encoded():
    def encode(rgb, kind="PNG"):
        Image.fromarray(rgb).save(buffer := io.BytesIO(), kind, compress_level=1)
        return buffer.getvalue()

    return encode
