"""What an analysis found."""

import html
from functools import partial
from pathlib import Path

import pandas as pd

from playtype.analysis.results_schema import AnalysisSummary
from playtype.api.model import Model
from playtype.common.result_folder import Writer, write_folder
from playtype.common.spreadsheets import write_csv
from playtype.common.writing import FilePath
from playtype.features.tables import with_player_column
from playtype.model.rule_set import verdict_words
from playtype.report.page import analysis_figures, analysis_report

INDEX = "results.json"
FILES = ("report.html", "features.csv", "players.csv", "rules.csv", "model.json")


class Results:
    """What ``Study.analyze`` found.

    ``summary`` holds every figure in the report, as ``results.json`` does. ``features`` and ``players`` (each
    one's strategy, label and prediction) join to your own tables on ``player``. ``model`` is None where no
    rules could be learned.

    >>> from playtype import Study
    >>> table = pd.DataFrame({"hours": range(20), "type": ["casual"] * 10 + ["keen"] * 10})
    >>> Study.from_table(table, label="type").analyze().rules["text"].tolist()
    ['If hours is at most 9, then casual.']
    """

    def __init__(
        self, summary: AnalysisSummary, features: pd.DataFrame, players: pd.DataFrame, model: Model | None
    ) -> None:
        self.summary = summary
        self.model = model
        self.features = with_player_column(features)
        first = ["strategy", "label", "prediction"]
        self.players = with_player_column(players[[*first, *players.columns.difference(first, sort=False)]])

    @property
    def strategies(self) -> pd.DataFrame:
        """Each strategy's name, size and description."""
        columns = ["name", "size", "share", "stability", "sentence"]
        return pd.DataFrame(self.summary["strategies"]["strategies"], columns=columns)

    @property
    def rules(self) -> pd.DataFrame:
        """Each rule, exactly and in plain words."""
        rows = []
        for rule in self.summary["rules"]["rules"] if self.summary["rules"] else []:
            label = verdict_words(rule["label"], rule["against"])
            rows.append({**rule, "rule": rule["number"], "label": label, "conditions": rule["exact"]})
        columns = ["rule", "label", "conditions", "support", "confidence", "weight", "text"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def findings(self) -> list[str]:
        """The main results, in plain sentences."""
        rules = self.summary["rules"]
        return [*self.summary["strategies"]["findings"], *(rules["findings"] if rules else [])]

    def to_html(self) -> str:
        """Returns the report, as one page that needs no network."""
        return analysis_report(self.summary)

    def save(self, folder: FilePath) -> Path:
        """Writes the report, the tables and the model, all or none. Returns the report's path."""
        writers: dict[str, Writer] = {
            "report.html": lambda path: path.write_text(self.to_html(), encoding="utf-8"),
            "features.csv": partial(write_csv, self.features),
            "players.csv": partial(write_csv, self.players),
        }
        if self.model:
            writers["rules.csv"] = partial(write_csv, self.rules)
            writers["model.json"] = self.model.save
        write_folder(Path(folder), INDEX, self.summary, writers)
        return Path(folder) / "report.html"

    def save_figures(self, folder: FilePath) -> list[Path]:
        """Writes each of the report's charts as SVG, and each of its tables as CSV."""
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
