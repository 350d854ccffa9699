"""The paper's experiments. Every network gets the same features, epochs and choice of rates."""

import copy
import json
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import torch

from skyaid.awareness.levels import LEVELS, level_of
from skyaid.errors import OutputError
from skyaid.models.card import table
from skyaid_training.awareness.assessor import NETWORKS, PARTS, views
from skyaid_training.awareness.graph import BothWays
from skyaid_training.awareness.recordings import NO_EVENT, Split
from skyaid_training.awareness.scores import answers, pooled
from skyaid_training.awareness.segments import finch, our_events, overlap
from skyaid_training.awareness.train import Trained, embedded, train_assessor, train_graph
from skyaid_training.recipe import AwarenessRecipe

log = logging.getLogger(__name__)

RESULTS = "experiments.json"
RATE_FACTORS = (1 / 3, 1)
Row = dict[str, float]


class Experiments:
    """Finished rows are kept in `run`, so that a stopped run goes on from there."""

    def __init__(self, recipe: AwarenessRecipe, splits: Sequence[Split], basis: str, run: Path) -> None:
        self._recipe, self._splits, self._basis, self._path = recipe, splits, basis, run / RESULTS
        self._trained, self._graph = cache(self._train), cache(self._train_graph)
        about = {"recipe": recipe.model_dump(mode="json"), "data": [basis, *(int(s.check.high.sum()) for s in splits)]}
        self._saved: dict[str, Any] = json.loads(self._path.read_bytes()) if self._path.exists() else {"about": about}
        if self._saved["about"] != about:
            raise OutputError(f"{run}: holds experiments on another recipe or other data. Give another --run.")
        run.mkdir(parents=True, exist_ok=True)

    def run(self, study: str) -> str:
        """Its table, in Markdown."""
        rows = self._saved.setdefault(study, {})
        for name, work in self._rows(study).items():
            if name not in rows:
                log.info(f"{study}: {name}")
                rows[name] = work()
                self._path.with_suffix(".draft").write_text(json.dumps(self._saved, indent=1))
                self._path.with_suffix(".draft").replace(self._path)
        columns = list(dict.fromkeys(column for row in rows.values() for column in row))
        cells = [[name, *(row.get(column, "") for column in columns)] for name, row in rows.items()]
        return "\n".join(table([f"{study}, on {self._basis}", *columns], cells))

    def _rows(self, study: str) -> dict[str, Callable[[], Row]]:
        if study == "networks":
            return {"majority": self._majority} | {name: partial(self._tuned, name) for name in NETWORKS}
        if study == "features":
            choices = [parts for count in (1, 2, 3) for parts in combinations(PARTS, count)]
            return {" + ".join(parts): partial(self._varied, parts=parts) for parts in choices}
        if study == "graph":
            return {kind: partial(self._varied, graph=kind) for kind in ("printed", "ours")}
        if study == "shuffled":
            return {"shuffled labels": self._shuffled}
        return {
            name: partial(self._events, name) for name in ("FINCH", "TW-FINCH", "ours", "ours, from the true levels")
        }

    def _train_graph(self, fold: int, kind: str) -> BothWays:
        split = self._splits[fold]
        return train_graph(self._recipe.model_copy(update={"graph": kind}), split.fit, split.tune)

    def _train(self, fold: int, recipe: AwarenessRecipe) -> Trained:
        return train_assessor(recipe, self._graph(fold, recipe.graph), self._splits[fold].fit, self._splits[fold].tune)

    def _scored(self, predict: Callable[[int, Split], tuple[np.ndarray, np.ndarray]]) -> Row:
        tasks = pooled(answers(split.check, *predict(fold, split)) for fold, split in enumerate(self._splits))
        binary = {level: tasks[level].figures()["balanced_accuracy"] for level in LEVELS}
        return {f"ternary {name}": value for name, value in tasks["ternary"].figures().items()} | binary

    def _varied(self, **changes: Any) -> Row:
        recipe = self._recipe.model_copy(update=changes)
        return self._scored(lambda fold, split: self._trained(fold, recipe).predict(split.check))

    def _tuned(self, network: str) -> Row:
        changes = [{"network": network, "rate": self._recipe.rate * factor} for factor in RATE_FACTORS]

        def predict(fold: int, split: Split) -> tuple[np.ndarray, np.ndarray]:
            tried = [self._trained(fold, self._recipe.model_copy(update=change)) for change in changes]
            return min(tried, key=lambda trained: trained.tune_loss).predict(split.check)

        return self._scored(predict)

    def _majority(self) -> Row:
        def predict(_: int, split: Split) -> tuple[np.ndarray, np.ndarray]:
            fit, each = split.fit, np.ones((len(split.check.nodes), 1))
            return each * fit.high[fit.rated].mean(axis=0), each * np.eye(3)[fit.ternary[fit.rated]].mean(axis=0)

        return self._scored(predict)

    def _shuffled(self) -> Row:
        def predict(fold: int, split: Split) -> tuple[np.ndarray, np.ndarray]:
            fit, tune, rng = copy.copy(split.fit), copy.copy(split.tune), np.random.default_rng(self._recipe.seed)
            for frames in (fit, tune):
                frames.high = frames.high.copy()
                frames.high[frames.rated] = rng.permutation(frames.high[frames.rated])
            return train_assessor(self._recipe, self._graph(fold, self._recipe.graph), fit, tune).predict(split.check)

        return self._scored(predict)

    def _events(self, method: str) -> Row:
        """Means over the videos. FINCH is told how many events each has, and sees all of it at once."""
        found = defaultdict[str, list[float]](list)
        for fold, split in enumerate(self._splits):
            trained, check = self._trained(fold, self._recipe), split.check
            fused = views(torch.from_numpy(embedded(trained.graph, check))[None])[0][0]
            features = ((fused - trained.assessor.mean) * trained.assessor.gain).numpy()
            levels = level_of(trained.predict(check)[0] >= 0.5 if method == "ours" else check.high)
            for one, start, stop in zip(check.recordings, check.starts, check.starts[1:], strict=False):
                if count := len(set(one.event) - {NO_EVENT}):
                    if method.startswith("ours"):
                        events = our_events(one, levels[start:stop])
                    else:
                        events = finch(features[start:stop], count, one.t_s if method == "TW-FINCH" else None)
                    for name, value in zip(("MoF", "IoU"), overlap(one.event, events), strict=True):
                        found[name].append(value)
        return {name: round(float(np.mean(values)), 3) for name, values in found.items()}
