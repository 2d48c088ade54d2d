"""What an analysis found."""

import html
import os
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from playtype.api.model import Model
from playtype.api.study import with_player_column
from playtype.common.result_folder import Writer, write_folder
from playtype.common.spreadsheets import write_csv

INDEX = "results.json"
FILES = ("report.html", "features.csv", "players.csv", "rules.csv", "model.json")


class Results:
    """``summary`` holds every figure in the report, and ``model`` is None where no rules could be learned."""

    def __init__(
        self, summary: dict[str, Any], features: pd.DataFrame, players: pd.DataFrame, model: Model | None
    ) -> None:
        self.summary = summary
        self.model = model
        self.features = with_player_column(features)
        """Each player's features."""
        first = ["strategy", "label", "prediction"]
        self.players = with_player_column(players[[*first, *players.columns.difference(first, sort=False)]])
        """Each player's strategy, label and prediction, ready to join to your own table on ``player``."""

    @property
    def strategies(self) -> pd.DataFrame:
        """Each strategy's name, size and description."""
        return pd.DataFrame(
            self.summary["strategies"]["strategies"],
            columns=["name", "size", "share", "stability", "sentence"],
        )

    @property
    def rules(self) -> pd.DataFrame:
        """Each rule, exactly and in plain words."""
        rules = [
            rule
            | {
                "rule": rule["number"],
                "label": "not " * rule["against"] + rule["label"],
                "conditions": rule["exact"],
            }
            for rule in (self.summary["rules"]["rules"] if self.summary["rules"] else [])
        ]
        return pd.DataFrame(
            rules, columns=["rule", "label", "conditions", "support", "confidence", "weight", "text"]
        )

    @property
    def findings(self) -> list[str]:
        """The main results, in plain sentences."""
        rules = self.summary["rules"]
        return [*self.summary["strategies"]["findings"], *(rules["findings"] if rules else [])]

    def to_html(self) -> str:
        """The report, as one page that needs no network."""
        from playtype.report.page import analysis_report

        return analysis_report(self.summary)

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the report, the tables and the model, all or none. Gives the report's path."""
        writers: dict[str, Writer] = {
            "report.html": lambda path: path.write_text(self.to_html(), encoding="utf-8"),
            "features.csv": partial(write_csv, self.features),
            "players.csv": partial(write_csv, self.players),
        }
        if model := self.model:
            writers["rules.csv"] = partial(write_csv, self.rules)
            writers["model.json"] = model.save
        write_folder(Path(folder), INDEX, self.summary, writers)
        return Path(folder) / "report.html"

    def save_figures(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write each of the report's charts as SVG, and each of its tables as CSV."""
        from playtype.report.page import analysis_figures

        figures = analysis_figures(self.summary)
        writers: dict[str, Writer] = {
            name: partial(Path.write_text, data=content, encoding="utf-8")
            for name, content in figures.items()
        }
        write_folder(Path(folder), "figures.json", {"playtype": self.summary["playtype"]}, writers)
        return [Path(folder) / name for name in figures]

    def _repr_html_(self) -> str:
        page = html.escape(self.to_html())
        return f'<iframe title="Report" srcdoc="{page}" style="width:100%;height:80vh;border:0"></iframe>'

    def __repr__(self) -> str:
        return "\n".join(self.findings)
