"""What the figures amount to, in sentences that claim no more than the intervals allow."""

from playtype.common.text import counted, listed
from playtype.rules.evaluate.other_learners import FOREST
from playtype.rules.samples import FOLDS
from playtype.rules.summary import RulesSummary
from playtype.stats.intervals import Score


def findings(summary: RulesSummary) -> list[str]:
    sentences = (_main, _giveaways, _baseline, _forest, _weak_classes, _undecided, _left_out, _sampled)
    return [sentence for write in sentences if (sentence := write(summary))]


def _figure(score: Score | RulesSummary) -> str:
    low, high = score["interval"]
    style = ".1%" if high - low < 0.03 else ".0%"
    return f"{score['balanced_accuracy']:{style}} (95% interval {low:{style}} to {high:{style}})"


def _main(summary: RulesSummary) -> str:
    size = f"{counted(len(summary['rules']), 'rule')} with {counted(summary['conditions'], 'condition')}"
    verb_ending = "s" * (len(summary["rules"]) == 1)
    if summary["measure"] == "fidelity":
        return (
            f"{size} reproduce{verb_ending} the discovered strategies with a fidelity of "
            f"{_figure(summary)} on held-out players. That says how well the rules match the clusters, "
            "not that the clusters are real."
        )
    result = (
        f"balanced accuracy on held-out players is {_figure(summary)}, "
        f"where guessing gives {summary['chance']:.0%}"
    )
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
    subject, it = (
        (f"{names[0]} alone", "it") if len(names) == 1 else (f"Each of {listed(names, most=4)}", "them")
    )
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
    ours = summary["comparison"][0]
    where = (
        "On the same players"
        if summary["comparison_players"] == summary["players"]
        else f"On a sample of {summary['comparison_players']:,} players"
    )
    if forest["interval"][0] > ours["interval"][1]:
        verdict = "readable rules cost some accuracy here"
    elif ours["interval"][0] > forest["interval"][1]:
        verdict = "readable rules cost nothing here"
    else:
        verdict = "their intervals overlap"
    return (
        f"{where} a random forest, which cannot be read, gives {forest['balanced_accuracy']:.0%} "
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
    small = [f"{name} ({size})" for name, size in summary["left_out"].items()]
    return (
        f"Left out for having fewer than {FOLDS} players, and so never predicted: {listed(small, most=10)}."
        if small
        else ""
    )


def _sampled(summary: RulesSummary) -> str:
    limits = []
    if summary["training_players"] < summary["players"]:
        limits.append(f"a random sample of {summary['training_players']:,} players")
    if summary["training_features"] < summary["features"]:
        limits.append(
            f"the {summary['training_features']:,} of {summary['features']:,} features "
            "that differ most by class"
        )
    if not limits:
        return ""
    return (
        f"To bound the time taken, the rules were learned from {listed(limits)}. "
        f"Accuracy is over all {summary['players']:,} players."
    )
