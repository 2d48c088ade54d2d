"""The charts and tables of the strategies."""

from collections.abc import Iterator, Sequence

from playtype.common.text import counted
from playtype.report.charts.bars import Row, bars, deviations, histograms
from playtype.report.charts.chart import Chart
from playtype.report.charts.colours import EVERYONE, GREY, Group
from playtype.report.charts.number_formats import amount, capital, decimal, share
from playtype.report.charts.xy import Series, player_map
from playtype.report.exhibits import Exhibit
from playtype.report.table import PLAYERS, Column, Table
from playtype.strategies.summary import FeatureProfile, PlayerMap, Spread, StrategiesSummary, Strategy


def strategy_exhibits(found: StrategiesSummary, groups: Sequence[Group]) -> Iterator[Exhibit]:
    if len(groups) > 1 or found["early_quitters"]:
        yield from _sizes(found, groups)
    if found["map"] and found["map"]["x"]:
        yield "map", _map(found["map"], groups)
    if not found["profiles"]:
        return
    reach = 1.05 * max(1, *(abs(f["difference"]) for one in found["strategies"] for f in one["features"]))
    for group, strategy in zip(groups, found["strategies"], strict=True):
        yield f"profile-{group.number}", _profile(strategy, group, found["profiles"], reach)
    for place, profile in enumerate(found["profiles"]):
        spreads = [strategy["features"][place] for strategy in found["strategies"]]
        yield f"distribution-{place + 1}", _distribution(profile, spreads, groups)
    yield "profiles", _profile_table(found, groups)


def _sizes(found: StrategiesSummary, groups: Sequence[Group]) -> Iterator[Exhibit]:
    sizes = [
        (group, one["size"], one["share"], one["stability"], one["sentence"])
        for group, one in zip(groups, found["strategies"], strict=True)
    ]
    quitters = found["early_quitters"]
    if quitters:
        group = Group(quitters["name"], GREY)
        sizes.append((group, quitters["size"], quitters["share"], None, quitters["sentence"]))
    rows = [Row(group, size, f"{share(part)} · {counted(size, 'player')}") for group, size, part, *_ in sizes]
    yield "sizes", bars("How many play each way", rows)
    columns = [Column("Strategy"), PLAYERS, Column("Share", share), Column("Stability", decimal)]
    yield "strategies", Table("The strategies", [*columns, Column("Description", kind="file only")], sizes)


def _figure(value: float | None, profile: FeatureProfile) -> str:
    show = share if profile["percent"] else amount
    return "no value" if value is None else show(value)


def _profile(strategy: Strategy, group: Group, profiles: Sequence[FeatureProfile], reach: float) -> Chart:
    rows = []
    for feature, profile in zip(strategy["features"], profiles, strict=True):
        difference = None if feature["mean"] is None else feature["difference"]
        means = f"{_figure(feature['mean'], profile)} (all: {_figure(profile['all']['mean'], profile)})"
        rows.append(Row(feature["text"], difference, means, fill=group.colour, bold=feature["defining"]))
    title = f"“{group.name}” against all players"
    return deviations(title, rows, reach, "standard deviations from the average player")


def _distribution(profile: FeatureProfile, spreads: Sequence[Spread], groups: Sequence[Group]) -> Chart:
    rows = []
    for group, spread in zip([*groups, EVERYONE], [*spreads, profile["all"]], strict=True):
        median = spread["quantiles"][2] if spread["quantiles"] else None
        text = "no values" if median is None else f"typically {_figure(median, profile)}"
        rows.append((Row(group, median, text), spread["histogram"]))
    return histograms(capital(profile["text"]), rows, profile["edges"], percent=profile["percent"])


def _map(points: PlayerMap, groups: Sequence[Group]) -> Chart:
    clouds = []
    for group in groups:
        members = [place for place, code in enumerate(points["strategy"]) if code == group.number - 1]
        clouds.append(Series(group, [points["x"][n] for n in members], [points["y"][n] for n in members]))
    return player_map("A map of the players", clouds, points["x_text"], points["y_text"])


def _profile_table(found: StrategiesSummary, groups: Sequence[Group]) -> Table:
    columns = [Column("Feature", kind="code"), Column("Strategy"), PLAYERS]
    columns += [Column(name, amount) for name in ("Lowest", "Highest", "Mean", "SD")]
    rows = []
    for place, profile in enumerate(found["profiles"]):
        features = [strategy["features"][place] for strategy in found["strategies"]]
        spreads: list[Spread] = [*features, profile["all"]]
        marks = [*(feature["mark"] for feature in features), ""]
        for group, spread, mark in zip([*groups, EVERYONE], spreads, marks, strict=True):
            figures = spread["players"], spread["min"], spread["max"], spread["mean"], spread["sd"]
            rows.append((profile["name"], group, *figures, mark))
    return Table("Each strategy's figures", [*columns, Column("Rank")], rows)
