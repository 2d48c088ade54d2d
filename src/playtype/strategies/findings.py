"""What a summary comes to, in sentences that claim no more than its figures show."""

from playtype.common.text import listed, percent
from playtype.strategies.summary import Comparison, StrategiesSummary, Structure
from playtype.study.schema import Method

_FEW_PLAYERS = 30
_RESTATED = 0.5
_NOTABLE_SHARE = 0.25
_MOST_DIFFERENCES = 3
_STRUCTURES = {
    "kept whole": "The players are kept as one group, as asked, though they do differ in how they play.",
    "one": "No strategies were found: the players' features show neither groups nor a common pattern.",
    "too few": "No strategies were found, but among only {players} players few could show.",
    "paper": "X-means splits the players into {k} clusters. It does not check for gaps between them.",
    "amount": "The players differ in how much they play, but not clearly in how they play. "
    "The {k} parts here go by amount of play, and are not strategies.",
    "none": "The players are cut into {k} parts, as asked, but show no pattern: the parts are arbitrary.",
    "continuum": "The players differ by degrees, with no gaps between them. "
    "They are cut into {k} styles, whose borders are arbitrary.",
    "forced": "The players fall into separate groups. "
    "They are cut into {k}, as asked, which may not be how many there are.",
    "groups": "The players fall into {k} separate groups, each with its own strategy.",
}


def structure_text(
    structure: Structure, method: Method, k: int, players: int, forced: bool, amount_only: bool
) -> str:
    cases = {
        "kept whole": k == 1 and forced and structure != "none",
        "too few": k == 1 and players < _FEW_PLAYERS,
        "one": k == 1,
        "paper": method == "paper",
        "amount": amount_only,
        "forced": forced and structure == "groups",
    }
    case = next((case for case, holds in cases.items() if holds), structure)
    return _STRUCTURES[case].format(k=k, players=players)


def restated(comparisons: list[Comparison]) -> list[str]:
    """The attributes of which the strategies alone tell half or more."""
    names = []
    for comparison in comparisons:
        effect = comparison["effect"] or 0.0
        if (
            comparison["significant"]
            and (effect**2 if comparison["kind"] == "nominal" else effect) >= _RESTATED
        ):
            names.append(comparison["name"])
    return names


def _stability(summary: StrategiesSummary) -> list[str]:
    stability = summary["stability"]
    if stability is None:
        return []
    if stability >= 0.8:
        return ["The split is stable: much the same one comes back when players are resampled."]
    if stability >= 0.55:
        return [
            "The split is only fairly stable: with other players, a good many would be placed differently."
        ]
    return ["The split is unstable: other players would give a different one, so treat it as a rough sketch."]


def _cautions(summary: StrategiesSummary) -> list[str]:
    words = {
        "how far players got": summary["explained"]["progress"],
        "how much they played": summary["explained"]["amount"],
    }
    cautions = [
        f"The split goes with {what}: it accounts for {percent(share)} of the variation in that."
        for what, share in words.items()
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
    found = [summary["structure_text"]]
    if len(summary["strategies"]) > 1:
        shares = [
            f"“{strategy['name']}” ({percent(strategy['share'])})" for strategy in summary["strategies"]
        ]
        found.append(f"By share of all players, they are {listed(shares)}.")
    if quitters := summary["early_quitters"]:
        found.append(quitters["sentence"])
    found += _stability(summary) + _cautions(summary)
    found += [part["sentence"] for part in (summary["outcome"], summary["label"]) if part]
    tested = [comparison for comparison in summary["attributes"] if comparison["p"] is not None]
    clear = sorted((one for one in tested if one["significant"]), key=lambda one: one["p"] or 0.0)
    found += [one["sentence"] for one in clear if one["name"] not in summary["restated"]][:_MOST_DIFFERENCES]
    if tested and not clear:
        found.append(
            f"The strategies show no clear difference in {listed([one['name'] for one in tested], 'or')}."
        )
    return list(dict.fromkeys(found))
