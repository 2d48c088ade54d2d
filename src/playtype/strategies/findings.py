"""What a summary comes to, in sentences that claim no more than its figures show."""

from playtype.common.text import listed, percent
from playtype.strategies.methods import Clustering
from playtype.strategies.summary import Comparison, StrategiesSummary
from playtype.study.schema import Method

_FEW_PLAYERS = 30  # below this, finding no strategies says little
_RESTATED = 0.5  # the share of an attribute's variance from which the strategies only repeat it
_NOTABLE_SHARE = 0.25  # of the variance in progress or amount of play
_STABLE, _FAIRLY_STABLE = 0.8, 0.55  # adjusted Rand indices
_MOST_DIFFERENCES = 3
_STRUCTURES = {
    "none": "The players are cut into {k} parts, as asked, but show no pattern: the parts are arbitrary.",
    "continuum": "The players differ by degrees, with no gaps between them. "
    "They are cut into {k} styles, whose borders are arbitrary.",
    "groups": "The players fall into {k} separate groups, each with its own strategy.",
}


def structure_text(found: Clustering, method: Method, forced: bool) -> str:
    """Says what the structure found means. ``forced`` is whether the user set the number of strategies."""
    k, players = found.labels.max() + 1, len(found.labels)
    if k == 1:
        if forced and found.structure != "none":
            return "The players are kept as one group, as asked, though they do differ in how they play."
        if players < _FEW_PLAYERS:
            return f"No strategies were found, but among only {players} players few could show."
        return "No strategies were found: the players' features show neither groups nor a common pattern."
    if method == "paper":
        return f"X-means splits the players into {k} clusters. It does not check for gaps between them."
    if found.amount_only:
        return (
            "The players differ in how much they play, but not clearly in how they play. "
            f"The {k} parts here go by amount of play, and are not strategies."
        )
    if forced and found.structure == "groups":
        caveat = "which may not be how many there are"
        return f"The players fall into separate groups. They are cut into {k}, as asked, {caveat}."
    return _STRUCTURES[found.structure].format(k=k)


def is_restated(comparison: Comparison) -> bool:
    """Tells whether the strategies alone account for half or more of an attribute's variance."""
    effect = comparison["effect"] or 0.0
    explained = effect**2 if comparison["kind"] == "nominal" else effect
    return comparison["significant"] and explained >= _RESTATED


def _stability_text(stability: float) -> str:
    if stability >= _STABLE:
        return "The split is stable: much the same one comes back when players are resampled."
    if stability >= _FAIRLY_STABLE:
        return "The split is only fairly stable: with other players, a good many would be placed differently."
    return "The split is unstable: other players would give a different one, so treat it as a rough sketch."


def _cautions(summary: StrategiesSummary) -> list[str]:
    explained = summary["explained"]
    shares = {"how far players got": explained["progress"], "how much they played": explained["amount"]}
    cautions = [
        f"The split goes with {what}: it accounts for {percent(share)} of the variation in that."
        for what, share in shares.items()
        if share is not None and share >= _NOTABLE_SHARE
    ]
    if summary["restated"]:
        cautions.append(
            f"The strategies largely restate {listed(summary['restated'])}, so they may reflect that "
            "rather than the players' own choices. To look past it, list the features that describe them "
            "under exclude, or analyse each of its groups alone."
        )
    return cautions


def findings(summary: StrategiesSummary) -> list[str]:
    """Returns the sentences that sum up the strategies, most important first."""
    found = [summary["structure_text"]]
    if len(summary["strategies"]) > 1:
        shares = [f"“{one['name']}” ({percent(one['share'])})" for one in summary["strategies"]]
        found.append(f"By share of all players, they are {listed(shares)}.")
    if summary["early_quitters"]:
        found.append(summary["early_quitters"]["sentence"])
    if summary["stability"] is not None:
        found.append(_stability_text(summary["stability"]))
    found += _cautions(summary)
    found += [part["sentence"] for part in (summary["outcome"], summary["label"]) if part]
    tested = [comparison for comparison in summary["attributes"] if comparison["p"] is not None]
    clear = sorted((one for one in tested if one["significant"]), key=lambda one: one["p"] or 0.0)
    found += [one["sentence"] for one in clear if one["name"] not in summary["restated"]][:_MOST_DIFFERENCES]
    if tested and not clear:
        names = listed([one["name"] for one in tested], "or")
        found.append(f"The strategies show no clear difference in {names}.")
    return list(dict.fromkeys(found))
