"""The tables that say what was read, and how to repeat the run."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from playtype.analysis.results_schema import AnalysisSummary, InputSummary
from playtype.analysis.summary import ValidationInput
from playtype.report.charts.number_formats import count, share
from playtype.report.exhibits import Exhibit
from playtype.report.table import Column, Table

_OVER: dict[str | None, str] = {"mean": "average", "sum": "total", "min": "lowest", "max": "highest"}


def record_exhibits(summary: AnalysisSummary) -> Iterator[Exhibit]:
    read, run = summary["input"], summary["run"]
    yield from event_exhibits(read)
    if read.get("mapping"):
        yield "mapping", _settings("Where each part of an event was found", "Part", read["mapping"])
    if summary["features"]:
        yield "features", _features(summary)
    chosen = {key: value for key, value in run["choices"].items() if value not in (None, {})}
    study = {key: value for key, value in run["study"].items() if key != "features"}  # They have a table.
    yield "settings", _settings("Settings that were chosen", "Setting", chosen | study)
    yield "versions", Table("Versions", [Column("Program"), Column("Version")], run["versions"].items())


def event_exhibits(read: InputSummary | ValidationInput) -> Iterator[Exhibit]:
    if read["source"] != "logs":
        return
    counts = {"Used": read["events"]}
    counts |= {f"Left out: {reason}": events for reason, events in read["left_out"].items() if events}
    total = sum(counts.values())
    counts["In the files"] = total
    rows = [(name, events, events / total) for name, events in counts.items()]
    columns = [Column("Events"), Column("Number", count), Column("Share", share)]
    yield "events", Table("Every event accounted for", columns, rows)


def _features(summary: AnalysisSummary) -> Table:
    used = {*summary["strategies"]["features"]}
    used |= {use["feature"] for use in summary["rules"]["feature_use"]} if summary["rules"] else set()
    used |= {name.rpartition("@")[0] for name in used}
    features = sorted(summary["features"], key=lambda feature: feature["name"] not in used)
    columns = {"name": Column("Feature", kind="code")}
    if any(feature["text"] != feature["name"] for feature in features):
        columns["text"] = Column("Meaning")
    if any("expr" in feature for feature in features):
        columns |= {"expr": Column("For each segment", kind="code"), "over": Column("For a player")}
    if any(feature["trait"] for feature in features):
        columns["trait"] = Column("Trait")
    rows = []
    for feature in features:
        over = feature.get("over")
        rows.append({"expr": None, **feature, "over": _OVER.get(over, over), "used": feature["name"] in used})
    return Table.of("What each feature means", columns | {"used": Column("Shown above")}, rows)


def _settings(title: str, heading: str, settings: Mapping[str, Any]) -> Table:
    return Table(title, [Column(heading, kind="code"), Column("Value", kind="code")], _flatten(settings))


def _flatten(settings: Mapping[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            value = {str(place): item for place, item in enumerate(value, 1)}
        if isinstance(value, dict):
            yield from _flatten(value, f"{within}{key}.")
        else:
            yield within + key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
