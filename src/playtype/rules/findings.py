"""What the figures amount to, in sentences that claim no more than the intervals allow."""

from playtype.common.text import counted, listed
from playtype.rules.samples import FOLDS
from playtype.rules.summary import FOREST, RulesSummary
from playtype.stats.intervals import Score

_NARROW_INTERVAL = 0.03  # a figure whose interval is narrower gets a decimal place


def findings(summary: RulesSummary) -> list[str]:
    """Returns the sentences that apply, the main one first."""
    writers = (_main, _giveaways, _baseline, _forest, _weak_classes, _undecided, _left_out, _sampled)
    sentences = [write(summary) for write in writers]
    return [sentence for sentence in sentences if sentence]


def _figure(score: Score) -> str:
    low, high = score["interval"]
    style = ".1%" if high - low < _NARROW_INTERVAL else ".0%"
    return f"{score['balanced_accuracy']:{style}} (95% interval {low:{style}} to {high:{style}})"


def _main(summary: RulesSummary) -> str:
    size = f"{counted(len(summary['rules']), 'rule')} with {counted(summary['conditions'], 'condition')}"
    verb_ending = "s" if len(summary["rules"]) == 1 else ""
    if summary["measure"] == "fidelity":
        return (
            f"{size} reproduce{verb_ending} the discovered strategies with a fidelity of "
            f"{_figure(summary)} on held-out players. That says how well the rules match the clusters, "
            "not that the clusters are real."
        )
    figure, chance = _figure(summary), summary["chance"]
    result = f"balanced accuracy on held-out players is {figure}, where guessing gives {chance:.0%}"
    if summary["beats_chance"]:
        return f"{size} predict{verb_ending} {summary['label']} better than chance: {result}."
    return (
        f"These {summary['players']:,} players give no evidence that rules predict {summary['label']}: "
        f"{result}. The rules may describe only noise, so do not act on them."
    )


def _giveaways(summary: RulesSummary) -> str:
    names = [repr(giveaway["feature"]) for giveaway in summary["giveaways"]]
    if not names:
        return ""
    subject = f"{names[0]} alone" if len(names) == 1 else f"Each of {listed(names, most=4)}"
    it = "it" if len(names) == 1 else "them"
    return (
        f"{subject} gives the label away. If the label was made from {it}, "
        f"or if the game cannot know {it} in time, list {it} under exclude in [analysis] and run again."
    )


def _baseline(summary: RulesSummary) -> str:
    baseline = summary["baseline"]
    if baseline is None:
        return ""
    if baseline["balanced_accuracy"] >= summary["balanced_accuracy"]:
        verdict = "The rules do no better than that."
    elif baseline["interval"][1] < summary["interval"][0]:
        verdict = "The rules do better than that."
    else:
        verdict = "The rules' lead over that could be luck."
    return f"The baseline, {baseline['name']}, gives {_figure(baseline)} by itself. {verdict}"


def _forest(summary: RulesSummary) -> str:
    forest = next((score for score in summary["comparison"] if score["learner"] == FOREST), None)
    if forest is None:
        return ""
    ours, compared = summary["comparison"][0], summary["comparison_players"]
    players = "the same players" if compared == summary["players"] else f"a sample of {compared:,} players"
    if forest["interval"][0] > ours["interval"][1]:
        verdict = "readable rules cost some accuracy here"
    elif ours["interval"][0] > forest["interval"][1]:
        verdict = "readable rules cost nothing here"
    else:
        verdict = "their intervals overlap"
    return (
        f"On {players} a random forest, which cannot be read, gives {forest['balanced_accuracy']:.0%} "
        f"against the rules' {ours['balanced_accuracy']:.0%}: {verdict}."
    )


def _weak_classes(summary: RulesSummary) -> str:
    pairs = zip(summary["classes"], summary["class_accuracy"], strict=True)
    weak = [f"{name} ({accuracy:.0%})" for name, accuracy in pairs if accuracy < 0.5]
    if not weak or summary["beats_chance"] is False:
        return ""
    return f"Fewer than half of the players are recognised in {listed(weak)}."


def _undecided(summary: RulesSummary) -> str:
    count = sum(summary["undecided"])
    return f"The vote was tied for {counted(count, 'player')}, which counts as wrong." if count else ""


def _left_out(summary: RulesSummary) -> str:
    small = listed([f"{name} ({size})" for name, size in summary["left_out"].items()], most=10)
    if not small:
        return ""
    return f"Left out for having fewer than {FOLDS} players, and so never predicted: {small}."


def _sampled(summary: RulesSummary) -> str:
    limits = []
    if summary["training_players"] < summary["players"]:
        limits.append(f"a random sample of {summary['training_players']:,} players")
    kept, features = summary["training_features"], summary["features"]
    if kept < features:
        limits.append(f"the {kept:,} of {features:,} features that differ most by class")
    if not limits:
        return ""
    return (
        f"To bound the time taken, the rules were learned from {listed(limits)}. "
        f"Accuracy is over all {summary['players']:,} players."
    )
