"""From a team's rated videos to a model folder, with a cross-validated report."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from skyaid.errors import InputError
from skyaid.models.card import table
from skyaid.models.folders import Model
from skyaid.models.importing.writing import whole_or_nothing
from skyaid.models.manifest import AwarenessManifest, Credit
from skyaid_training.awareness.export import export, with_report
from skyaid_training.awareness.recordings import Frames, Recording, Split
from skyaid_training.awareness.scores import answers, pooled
from skyaid_training.awareness.train import Trained, train_assessor, train_graph
from skyaid_training.recipe import AwarenessRecipe

log = logging.getLogger(__name__)

MIN_PARTICIPANTS = 3
TUNE_SHARE = 8


def basis_of(recordings: Sequence[Recording]) -> str:
    return f"rated videos of {len({one.participant for one in recordings})} participants"


def folds_of(recordings: Sequence[Recording], count: int, seed: int) -> Folds:
    participants = np.random.default_rng(seed).permutation(sorted({one.participant for one in recordings})).tolist()
    if len(participants) < MIN_PARTICIPANTS:
        raise InputError(f"only {len(participants)} participants have rated frames. Rate {MIN_PARTICIPANTS} at least.")
    if len(classes := np.unique((frames := Frames(recordings)).ternary[frames.rated])) < 2:
        raise InputError(f"every rated frame is in class {classes[0]}. Rate both low and high awareness.")
    return Folds(recordings, participants, min(count, len(participants)))


class Folds(Sequence[Split]):
    """Each participant is checked once. A fold is made when it is asked for."""

    def __init__(self, recordings: Sequence[Recording], participants: list[str], count: int) -> None:
        self._recordings, self._participants, self._count = recordings, participants, count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, fold: int) -> Split:  # type: ignore[override]
        checked = self._participants[range(self._count)[fold] :: self._count]
        return Split(*self.without(checked, fold), self._of(checked))

    def without(self, checked: Sequence[str] = (), turn: int = 0) -> tuple[Frames, Frames]:
        """The others, to fit and to tune on."""
        rest = [one for one in self._participants[turn:] + self._participants[:turn] if one not in checked]
        return self._of(sorted({*rest} - {*rest[::TUNE_SHARE]})), self._of(rest[::TUNE_SHARE])

    def _of(self, participants: Sequence[str]) -> Frames:
        return Frames([one for one in self._recordings if one.participant in participants])


def train_on_ratings(
    recipe: AwarenessRecipe, recordings: list[Recording], folds: int, about: list[str], out: Path, overwrite: bool
) -> Model[AwarenessManifest]:
    """`about` opens the report."""

    def trained_on(fit: Frames, tune: Frames) -> Trained:
        return train_assessor(recipe, train_graph(recipe, fit, tune), fit, tune)

    splits, results, rows, basis = folds_of(recordings, folds, recipe.seed), [], [], basis_of(recordings)
    with whole_or_nothing(out / "awareness", overwrite) as folder, whole_or_nothing(out / "graph", overwrite) as graph:
        for number, split in enumerate(splits, 1):
            log.info(f"fold {number} of {len(splits)}")
            results.append(answers(split.check, *trained_on(split.fit, split.tune).predict(split.check)))
            rows.append([number, len(split.check.rated), results[-1]["ternary"].figures()["balanced_accuracy"]])
        log.info("training on everyone")
        fit, tune = splits.without()
        credit = Credit(name=basis, credit="the team that rated them", terms="as that team sets")
        model = export(trained_on(fit, tune), tune, recipe.name, basis, credit, graph, folder)
        about = [*about, "", f"## Cross-validation in {len(splits)} folds, by participant", ""]
        about += table(["fold", "frames", "ternary balanced accuracy"], rows)
        return with_report(model, "cross-validation by participant", about, pooled(results))
