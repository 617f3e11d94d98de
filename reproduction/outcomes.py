"""Finished cells, gathered over seeds, with lambda chosen on validation frames."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gapcount.datasets.people import Floats
from gapcount.misc.errors import Refusal
from gapcount.misc.runs import kept_row
from gapcount.misc.statistics import mann_whitney
from gapcount.reproduction.grid import LAMBDAS, Cell, Grid, Result


def history_of(result: Result) -> list[dict[str, float]]:
    return list(pd.DataFrame(result["history"]).to_dict("records"))


@dataclass(frozen=True)
class Outcome:
    """One model's results, for every seed of the grid."""

    model: str
    results: list[Result]

    def values(self, score: str) -> Floats:
        """Seeds by frames. For MAE and RMSE these are the absolute errors."""
        column = "error" if score in ("mae", "rmse") else score
        values = np.array([result["frames"][column] for result in self.results])
        return np.abs(values) if column == "error" else values

    def by_seed(self, score: str) -> Floats:
        power = 2 if score == "rmse" else 1
        return np.asarray((self.values(score) ** power).mean(axis=1) ** (1 / power))

    def mean(self, score: str) -> float:
        return float(self.by_seed(score).mean())

    def p_value(self, other: "Outcome", score: str) -> float:
        return mann_whitney(self.values(score).mean(axis=0), other.values(score).mean(axis=0))

    @property
    def validation_mae(self) -> float:
        """Of the epochs that were kept."""
        rows = (kept_row(history_of(r), r["settings"].get("KEEP", "best")) for r in self.results)
        return float(np.mean([row["val_mae"] for row in rows if row]))


def outcomes(grid: Grid, dataset: str, net: str, split: str) -> dict[str, Outcome]:
    """The models that have all their seeds; and, once all lambdas do, the best as "gap"."""
    found = {}
    for model in grid.models:
        cells = [Cell(dataset, net, split, seed, model) for seed in grid.seeds]
        if all(cell in grid.results for cell in cells):
            found[model] = Outcome(model, [grid.results[cell] for cell in cells])
    truths = {tuple(r["frames"]["true"]) for outcome in found.values() for r in outcome.results}
    if len(truths) > 1:
        raise Refusal(f"{dataset}'s labels or zone changed between cells. Choose another --out.")
    lambdas = [model for model in grid.models if model in LAMBDAS]
    if lambdas and all(model in found for model in lambdas):
        found["gap"] = min((found[model] for model in lambdas), key=lambda o: o.validation_mae)
    return found
