"""A model's verdicts on new players, under its own setting and under every other (Cowley et al. 2012)."""

import numpy as np
import pandas as pd

from playtype.analysis.play import Play, class_codes
from playtype.analysis.summary import SettingResult, Trial
from playtype.analysis.validation import accuracy
from playtype.analysis.validation import candidate_settings as candidates
from playtype.analysis.validation.scatter_plots import Axis, Questionnaire, scatter_plots
from playtype.common.arrays import Floats
from playtype.common.progress import working
from playtype.common.text import counted, listed, p_words, percent
from playtype.model.classifier import Classifier
from playtype.model.file import Setting
from playtype.model.votes import UNDECIDED
from playtype.stats.correlation import Correlation, correlation
from playtype.stats.significance import ALPHA


def try_settings(
    play: Play, model: Classifier, labels: pd.Series, scores: pd.DataFrame | None, seed: int
) -> tuple[Trial, pd.DataFrame]:
    """Scores the model under every setting, and returns its own verdicts too.

    ``labels`` and ``scores`` are missing for players left out.
    """
    classes = model.file.rule_set.classes
    scoped = model.file.definitions is not None
    truth = class_codes(labels, classes)
    answers = None if scores is None else Questionnaire(scores, classes)

    def result(name: str, setting: Setting, verdicts: pd.DataFrame) -> SettingResult:
        predicted = class_codes(verdicts["prediction"], classes)
        return SettingResult(
            name=name,
            scopes=list(setting.scopes),
            votes=list(setting.votes),
            normalised=setting.normalised,
            shipped=candidates.gives_same_verdicts(setting, model.file.setting),
            verdicts=np.bincount(predicted % (len(classes) + 1), minlength=len(classes) + 1).tolist(),
            accuracy=accuracy.measure_accuracy(truth, predicted, len(classes)),
            margin=correlation(verdicts["score"].to_numpy(), answers.margin(predicted)) if answers else None,
        )

    singles, combinations = candidates.candidate_settings(model.file.setting, scoped=scoped)
    results: list[SettingResult] = []
    scores_by_setting: dict[str, Floats] = {}
    with working("Comparing settings", len(singles) + len(combinations)) as advance:
        for name, setting in (singles | combinations).items():
            verdicts = play.verdicts(model.with_setting(**setting.model_dump()))
            results.append(result(name, setting, verdicts))
            scores_by_setting[name] = verdicts["score"].to_numpy()
            advance(1)
    verdicts = play.verdicts(model).drop(columns="player").set_axis(play.players)
    own = result(candidates.setting_name(model.file.setting, scoped=scoped), model.file.setting, verdicts)
    predicted = class_codes(verdicts["prediction"], classes)
    final = accuracy.measure_performance(truth, predicted, len(classes))
    early = accuracy.by_segments(play, model, truth)
    title = "Score: the verdict's lead over the runner-up"
    if len(classes) == 2:
        title = f"Score for “{classes[-1]}”"
    groups = _point_groups(verdicts["prediction"], labels, scores)
    score = Axis(title, verdicts["score"].to_numpy())
    plots = scatter_plots(score, predicted, scores_by_setting, answers, groups, seed)
    findings = accuracy.performance_words(final, classes) if final else []
    findings.append(_verdict_words(own["verdicts"], classes))
    if own["margin"]:
        findings.append(_margin_words(own["margin"]))
    findings += accuracy.early_words(early, final)
    choice = None
    if final and final["balanced_accuracy"] is not None:
        choice = candidates.choose_setting(results, final["balanced_accuracy"])
        findings.append(choice["sentence"])
    trial = Trial(
        setting=own["name"],
        verdicts=own["verdicts"],
        performance=final,
        margin=own["margin"],
        settings=results[: len(singles)],
        combinations=results[len(singles) :],
        choice=choice,
        by_segments=early,
        plots=plots,
        findings=findings,
    )
    return trial, verdicts


def _point_groups(predictions: pd.Series, labels: pd.Series, scores: pd.DataFrame | None) -> pd.Series:
    """Returns what colours each player's point. Those with tied types have no label, but do have margins."""
    if labels.isna().all():
        return predictions.rename("Prediction")
    answered = scores.notna().all(axis=1) if scores is not None else False
    return labels.astype(object).mask(labels.isna() & answered, "no type").rename("Label")


def _verdict_words(counts: list[int], classes: tuple[str, ...]) -> str:
    names = [*(f"“{name}”" for name in classes), UNDECIDED]
    given = sorted(zip(counts, names, strict=True), key=lambda pair: -pair[0])
    shares = [f"{percent(count / sum(counts))} {name}" for count, name in given if count]
    return f"Its verdicts on all {counted(sum(counts), 'player')}: {listed(shares)}."


def _margin_words(found: Correlation) -> str:
    p, r = found["pearson_p"] or 0.0, found["pearson"]
    direction = "goes with" if r > 0 else "runs against"
    link = "shows no clear link with" if p >= ALPHA else direction
    players = counted(found["players"], "player")
    return f"The score {link} the questionnaire's margin (r = {r:.2f}, {p_words(p)}, {players})."
