"""The paper's tables and Figure 12 from finished cells, and a table of what the paper lacks."""

from pathlib import Path

import pandas as pd
import torch
from matplotlib.figure import Figure

from gapcount.evaluation.report import TITLES
from gapcount.misc.files import atomic
from gapcount.misc.metrics import count_metrics
from gapcount.misc.plots import draw_losses, save_figure
from gapcount.misc.statistics import paired_interval
from gapcount.models.CC import CrowdCounter
from gapcount.reproduction.grid import CONTROLS, DATASETS, LAMBDAS, Grid
from gapcount.reproduction.outcomes import Outcome, history_of, outcomes
from gapcount.reproduction.tables import Bold, Table

NOT_RUN = "not run"
SCORES = ["mae", "rmse", "game1", "game2", "ssim"]
ROWS = {"standard": "SM", "gap": "+GR", "p": "p-value"}
TABLE_4 = {  # the paper's parameters and depths
    "Res50": (8_674_625, 102),
    "Res101": (27_666_753, 221),
    "CSRNet": (16_263_489, 36),
    "Res101_SFCN": (38_596_801, 237),
}
Key = tuple[str, str]  # a score and a row


def write_report(grid: Grid) -> None:
    grid.folder.mkdir(parents=True, exist_ok=True)
    tables = [
        _paper_table(grid, dataset, split) for split in grid.splits for dataset in grid.datasets
    ]
    tables += [_parameters(grid), _beyond(grid)]
    for table in tables:
        table.save(grid.folder)
    notes = [f"Scale: {grid.scale}. Seeds: {', '.join(map(str, grid.seeds))}. * marks p < 0.05."]
    notes += [f"{net} starts from {Path(file).name}." for net, file in grid.weights.items()]
    with atomic(grid.folder / "tables.md") as file:
        file.write("\n".join([" ".join(notes) + "\n", *(t.markdown() for t in tables)]).encode())
    for dataset in grid.datasets:
        for split in grid.splits:
            _figure_12(grid, dataset, split)
    print(f"The tables are in {grid.folder / 'tables.md'}")


def _column(values: dict[Key, float], absent: str) -> list[str]:
    cells = [f"{values['lambda', 'gap']:g}" if ("lambda", "gap") in values else absent]
    for score in SCORES:
        standard, gap, p = (values.get((score, row)) for row in ROWS)
        pair = [absent if value is None else f"{value:.3f}" for value in (standard, gap)]
        if standard is not None and gap is not None and standard != gap:
            better = int((gap > standard) == (score == "ssim"))
            pair[better] = Bold(pair[better])
        cells += [*pair, absent if p is None else f"{p:.2e}{' *' * (p < 0.05)}"]
    return cells


def _paper_table(grid: Grid, dataset: str, split: str) -> Table:
    published = pd.read_csv(
        Path(__file__).with_name("published.csv"), comment="#", index_col=[1, 2]
    )
    published = published[published.dataset == dataset]
    columns = {
        "Score": ["lambda", *(TITLES[score] for score in SCORES for _ in ROWS)],
        "Model": ["+GR", *list(ROWS.values()) * len(SCORES)],
    }
    for net in grid.nets:
        found = outcomes(grid, dataset, net, split)
        ours = {(s, row): found[row].mean(s) for s in SCORES for row in ROWS if row in found}
        if gap := found.get("gap"):
            ours["lambda", "gap"] = LAMBDAS[gap.model]
            if "standard" in found:
                ours |= {(score, "p"): gap.p_value(found["standard"], score) for score in SCORES}
        columns[net] = _column(ours, NOT_RUN)
        if net in published and len(published):
            columns[f"{net}, paper"] = _column(published[net].to_dict(), "")
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    number = DATASETS.index(dataset) + 1 if dataset in DATASETS else None
    title = f"{f'Table {number}: ' if number else ''}{dataset}, {split} split"
    return Table(f"table{number or f'_{dataset}'}_{split}", title, rows)


def _parameters(grid: Grid) -> Table:
    rows = []
    for net in grid.nets:
        row = {"Backbone": net}
        for head in "standard", "gap":
            settings = grid.settings(grid.cells[0]).but(NET=net, HEAD=head, MASK_OUTSIDE=False)
            with torch.device("meta"):
                row[ROWS[head]] = f"{sum(w.numel() for w in CrowdCounter(settings).parameters()):,}"
        theirs = [f"{value:,}" for value in TABLE_4[net]] if net in TABLE_4 else ["", ""]
        rows.append(row | {"SM, paper": theirs[0], "Layers, paper": theirs[1]})
    return Table("table4", "Table 4: parameters", rows)


def _beyond(grid: Grid) -> Table:
    """Every model against the standard one, with the splits side by side."""
    names = ["standard", "gap", *(model for model in grid.models if model in CONTROLS), "median"]
    rows = []
    for dataset in grid.datasets:
        for net in grid.nets:
            found = {split: outcomes(grid, dataset, net, split) for split in grid.splits}
            for name in names:
                row = {"Data set": dataset, "Backbone": net, "Model": name}
                for split in grid.splits:
                    row |= {f"{k}, {split}": v for k, v in _against(found[split], name).items()}
                rows.append(row)
    return Table("controls", "Seeds, splits and controls", rows)


def _against(found: dict[str, Outcome], name: str) -> dict[str, str]:
    cells = {"MAE": NOT_RUN, "Change in MAE (95%)": "", "p": "", "SSIM": ""}
    if name == "median" and found:
        result = next(iter(found.values())).results[0]
        true = result["frames"]["true"]
        cells["MAE"] = f"{count_metrics(true, [result['median']] * len(true))['mae']:.3f}"
    elif outcome := found.get(name):
        maes = outcome.by_seed("mae")
        cells["MAE"] = f"{maes.mean():.3f}" + f" ({maes.min():.3f} to {maes.max():.3f})" * (
            len(maes) > 1
        )
        cells["SSIM"] = f"{outcome.mean('ssim'):.3f}"
        if name != "standard" and (standard := found.get("standard")):
            changes = outcome.values("mae") - standard.values("mae")
            low, high = paired_interval(changes)
            cells["Change in MAE (95%)"] = f"{changes.mean():.3f} ({low:.3f} to {high:.3f})"
            cells["p"] = f"{outcome.p_value(standard, 'mae'):.2e}"
    return cells


def _figure_12(grid: Grid, dataset: str, split: str) -> None:
    """The losses of each backbone with the regularizer, for the first seed."""
    gaps = {
        net: gap for net in grid.nets if (gap := outcomes(grid, dataset, net, split).get("gap"))
    }
    if gaps:
        shape = -(-len(gaps) // 2), min(len(gaps), 2)
        figure = Figure(figsize=(5.5 * shape[1], 3.6 * shape[0]), layout="constrained")
        for place, (net, gap) in enumerate(gaps.items(), 1):
            history = history_of(gap.results[0])
            draw_losses(figure.add_subplot(*shape, place), history, f"{net} + Gap Regularizer")
        save_figure(figure, grid.folder / f"figure12_{dataset}_{split}.png")
