"""A table of text, as Markdown, CSV and LaTeX."""

import re
from dataclasses import dataclass
from pathlib import Path

from gapcount.misc.files import atomic, write_csv


class Bold(str):
    """The better entry of a pair."""


def markdown_rows(rows: list[dict[str, str]]) -> str:
    def cell(text: str) -> str:
        escaped = re.sub(r"([|*<])", r"\\\1", text)
        return f"**{escaped}**" if isinstance(text, Bold) else escaped

    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join(f"| {' | '.join(map(cell, line))} |\n" for line in lines)


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    rows: list[dict[str, str]]

    def markdown(self) -> str:
        return f"## {self.title}\n\n{markdown_rows(self.rows)}"

    def latex(self) -> str:
        def cell(text: str) -> str:
            escaped = re.sub(r"([&%$#_{}])", r"\\\1", text)
            return f"\\textbf{{{escaped}}}" if isinstance(text, Bold) else escaped

        lines = [list(self.rows[0]), *(row.values() for row in self.rows)]
        header, *body = (" & ".join(map(cell, line)) + " \\\\" for line in lines)
        start = f"\\begin{{tabular}}{{{'l' * len(self.rows[0])}}}"
        return "\n".join([f"% {self.title}", start, header, "\\hline", *body, "\\end{tabular}\n"])

    def save(self, folder: Path) -> None:
        write_csv(folder / f"{self.name}.csv", self.rows)
        with atomic(folder / f"{self.name}.tex") as file:
            file.write(self.latex().encode())
