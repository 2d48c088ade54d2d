"""The settings that a validation compares: each scope under each vote, and the paper's combinations."""

from itertools import product

from playtype.analysis.summary import Choice, SettingResult
from playtype.model.file import PAPER_SETTING, SCOPES, VOTES, Setting
from playtype.model.scopes import Scope
from playtype.model.votes import Vote

VOTING, FIRST_RULE = "voting only", "first-rule only"


def scope_combination(scope: Scope) -> str:
    """Returns the name of the combination of all votes over one scope."""
    return f"every vote over {scope}, normalised"


def candidate_settings(own: Setting, *, scoped: bool) -> tuple[dict[str, Setting], dict[str, Setting]]:
    """Returns single settings and combinations by name, with the model's window, restart and averaging."""

    def setting(scopes: tuple[Scope, ...], votes: tuple[Vote, ...], normalised: bool = False) -> Setting:
        return own.replace(scopes=scopes, votes=votes, normalised=normalised)

    scopes = SCOPES if scoped else own.scopes[-1:]
    singles = [setting((scope,), (vote,)) for scope, vote in product(scopes, VOTES)]
    combinations = {
        f"all {len(singles)}": setting(scopes, VOTES),
        f"all {len(singles)}, normalised": setting(scopes, VOTES, True),
        VOTING: setting(scopes, ("equal", "weighted")),
        FIRST_RULE: setting(scopes, ("first", "inverse_first")),
    }
    if scoped:
        combinations |= {scope_combination(scope): setting((scope,), VOTES, True) for scope in SCOPES}
        combinations["the paper's recommendation"] = setting(PAPER_SETTING.scopes, PAPER_SETTING.votes, True)
    return {setting_name(single, scoped=scoped): single for single in singles}, combinations


def setting_name(setting: Setting, *, scoped: bool) -> str:
    votes = " + ".join(setting.votes)
    name = f"{' + '.join(setting.scopes)}, {votes}" if scoped else votes
    return f"{name}, normalised" if setting.normalised else name


def gives_same_verdicts(one: Setting, other: Setting) -> bool:
    is_single = len(one.scopes) == len(one.votes) == 1
    same = set(one.scopes) == set(other.scopes) and set(one.votes) == set(other.votes)
    return same and (is_single or one.normalised == other.normalised)


def choose_setting(results: list[SettingResult], own_accuracy: float) -> Choice:
    """Picks the best of the settings. Of equals, the model's own comes first, and then the simplest."""

    def balanced(result: SettingResult) -> float:
        return (result["accuracy"]["balanced_accuracy"] or 0.0) if result["accuracy"] else 0.0

    best = max(results, key=lambda result: (balanced(result), result["shipped"]))
    if balanced(best) <= own_accuracy:
        name = best["name"] if best["shipped"] else "the model's own"
        sentence = f"None of the {len(results)} settings compared did better here than the model's own."
        return Choice(name=name, balanced_accuracy=own_accuracy, command=None, sentence=sentence)
    flags = [f"--scope {scope}" for scope in best["scopes"]] + [f"--vote {vote}" for vote in best["votes"]]
    flags.append("--normalised" if best["normalised"] else "--raw")
    sentence = (
        f"The best of {len(results)} settings here is “{best['name']}” ({balanced(best):.1%} against the"
        f" model's {own_accuracy:.1%}). That is a choice, not a result: it was picked on these players, so"
        " its figure flatters, and only other players can show whether it is really better."
    )
    command = f"playtype tune MODEL {' '.join(flags)} -o tuned.json"
    return Choice(name=best["name"], balanced_accuracy=balanced(best), command=command, sentence=sentence)
