"""Runs skyaid and its peers side by side, and prints tables in Markdown. All suites, unless some are named."""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from loadtests.bench.answers import BRIEF, class_agreement, people_found
from loadtests.bench.timing import race, timed

SUITES = ("work", "answer", "inputs", "start", "training", "served", "scale")
BIN = Path(sys.executable).parent


@dataclass(frozen=True)
class Bench:
    folder: Path
    scratch: Path
    repeats: int

    def analyze(self, name: str, *flags: object, out: str = "out") -> list[object]:
        return [BIN / "skyaid", "analyze", self.folder / name, "--out", self.scratch / out, "--overwrite", *flags]

    def entrant(self, name: str, *files: str, flags: tuple[str, ...] = ()) -> list[object]:
        return [sys.executable, "-m", "loadtests.bench.entrants", name, *(self.folder / one for one in files), *flags]

    def work(self) -> None:
        tracking = {
            "skyaid": self.entrant("chain", "yolo/reduced", "1080p.mp4"),
            "Ultralytics, its OpenVINO export": self.entrant("ultralytics", "yolo/yolo11n_openvino_model", "1080p.mp4"),
            "Ultralytics `track()`": self.entrant("ultralytics", "yolo/yolo11n.pt", "1080p.mp4"),
        }
        race("same work: YOLO11n at 640 px and BoT-SORT, 300 frames of 1080p", tracking, self.repeats)
        race("the same in INT8", {"skyaid": self.entrant("chain", "yolo-int8", "1080p.mp4")}, self.repeats)
        tiled = {
            "skyaid": self.entrant("chain", "yolo/tiled", "20-photos/000.jpg"),
            "SAHI": self.entrant("sahi", "yolo/yolo11n.pt", "20-photos/000.jpg"),
        }
        race("same work: YOLO11n in tiles, a photo of 9 MP", tiled, self.repeats)

    def answer(self) -> None:
        for mode, once, name in (("search", "1080p.mp4", "1080p-x3.mp4"), ("assist", "drill.mp4", "drill-x3.mp4")):
            entrants = {
                "`skyaid analyze`, whole": self.analyze(name, "--mode", mode),
                "Ultralytics' OpenVINO export": self.entrant("ultralytics", "yolo/yolo11n_openvino_model", name),
            }
            race(f"same answer: {mode}, {name}", entrants, self.repeats)
            timed(self.analyze(once, "--mode", mode, out=mode))
            timed(self.analyze(once, "--mode", mode, "--every-frame", out=f"{mode}-all"))
        ours, all_ = (people_found(self.scratch / out, self.folder / "1080p.mp4") for out in ("search", "search-all"))
        print(f"Search finds {len(ours & all_)} of the {len(all_)} people whom --every-frame finds, among them")
        print(f"{len(ours & all_ & BRIEF)} of the {len(all_ & BRIEF)} who are in view for one second.")
        agreement = class_agreement(self.scratch / "assist", self.scratch / "assist-all")
        print(f"Assist agrees on the class in {agreement:.1%} of its frames.\n")
        standard = {
            "skyaid": self.entrant("chain", "standard/set", "glimpse.mp4", flags=("assist", "some")),
            "the paper's method as a script": self.entrant("paper", "standard", "glimpse.mp4"),
        }
        race("same answer: assist on the standard architectures, 1 s of 1080p30", standard, 1)

    def inputs(self) -> None:
        uhd = {"decoding alone": self.entrant("decoding", "4K.mp4"), "search": self.analyze("4K.mp4")}
        race("10 s of 4K30", uhd, self.repeats)
        names = "1080p.mp4", "1080p-x10.mp4", "720p.mp4", "empty.mp4", "crowd.mp4"
        race("search", {name: self.analyze(name) for name in names}, self.repeats)
        race(
            "assist",
            {name: self.analyze(name, "--mode", "assist") for name in ("drill.mp4", "drill-x10.mp4")},
            self.repeats,
        )
        race("photos of 9 MP", {name: self.analyze(name) for name in ("20-photos", "200-photos")}, self.repeats)

    def start(self) -> None:
        entrants: dict[str, list[object]] = {
            "Python with typer imported": [sys.executable, "-c", "import typer"],
            "`skyaid --help`": [BIN / "skyaid", "--help"],
            "a photo of 1 MP": self.analyze("photo.jpg"),
            "a photo of 9 MP": self.analyze("20-photos/000.jpg"),
        }
        race("start-up", entrants, 2 * self.repeats + 1)

    def training(self) -> None:
        (recipe := self.scratch / "a.toml").write_text('role = "awareness"\nname = "a"\ngraph_epochs = 2\nepochs = 2')
        weights, out = self.folder / "yolo/yolo11n.pt", self.scratch / "models"
        entrants: dict[str, list[object]] = {
            "import YOLO11n": [BIN / "skyaid", "models", "import", weights, "--out", self.scratch / "y", "--overwrite"],
            "simulate 1,000 drills, and train on 200,000 frames": [
                BIN / "skyaid-train",
                "fit",
                recipe,
                "--run",
                self.scratch,
            ],
            "export and measure that": [BIN / "skyaid-train", "export", self.scratch, "--out", out, "--overwrite"],
        }
        race("models", entrants, self.repeats)

    def served(self) -> None:
        from loadtests.bench.served import race_interfaces

        race_interfaces(self.folder, self.scratch, self.repeats)

    def scale(self) -> None:
        from loadtests.bench import scale

        scale.hover(self.scratch, self.repeats)
        scale.decisions(self.scratch)
        scale.namesakes(self.scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="|".join(SUITES))
    parser.add_argument("--footage", type=Path, default=Path("runs/bench"), help="made on the first run, then kept")
    parser.add_argument("--seed", type=int, default=1, help="of the footage; tune on another")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if unknown := {*options.suites} - {*SUITES}:
        parser.error(f"no such suite: {unknown.pop()}")
    (folder := options.footage.absolute() / str(options.seed)).mkdir(parents=True, exist_ok=True)
    subprocess.run(
        [sys.executable, "-m", "loadtests.bench.prepare", folder, str(options.seed)], check=True, stdout=sys.stderr
    )
    for suite in options.suites or SUITES:
        with tempfile.TemporaryDirectory() as scratch:
            getattr(Bench(folder, Path(scratch), options.repeats), suite)()


main()
