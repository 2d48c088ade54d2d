"""The default rule learner as a scikit-learn estimator."""

from dataclasses import dataclass
from typing import Any, Self

from scipy.special import softmax

from playtype.common.arrays import Floats
from playtype.common.errors import PlaytypeError
from playtype.common.parallel import one_thread_each
from playtype.features.table_votes import class_scores
from playtype.learners.base import TableClassifier, require_count
from playtype.rules.default.compact_rules import compact_rules
from playtype.rules.samples import Sample


@dataclass(kw_only=True, eq=False, repr=False)
class RuleSetClassifier(TableClassifier):
    """A few weighted if-then rules, fitted for balanced accuracy.

    Each class has a starting score, each rule that fires adds its weight to its class, and the highest
    score wins. Nothing is drawn at random.

    Args:
        max_conditions: The most conditions in all the rules together. By default a condition is kept only
            if it pays for itself.

    Attributes:
        rules_: The rules by falling weight, each with its ``conditions``, ``label`` (as text), ``weight``,
            ``support`` and ``confidence``. An array's columns are called x0, x1 and so on.
        rule_set_: The same with the starting scores.

    Example:
        >>> import pandas as pd
        >>> players = pd.DataFrame({"hours": [1, 2, 3, 4, 8, 9, 10, 11]})
        >>> model = RuleSetClassifier().fit(players, ["casual"] * 4 + ["keen"] * 4)
        >>> print(*model.rules_)
        if hours <= 6 then casual
    """

    max_conditions: int | None = None

    def fit(self, X: Any, y: Any) -> Self:
        """Learns ``rules_``."""
        if self.max_conditions is not None:
            require_count("max_conditions", self.max_conditions)
        values, labels = self._read_training(X, y)
        if len(self.classes_) < 2:
            raise PlaytypeError(f"Rules need two or more classes, but y has one class: {self.classes_[0]}.")
        sample = Sample(values, self.coding_, labels, tuple(map(str, self.classes_)))
        with one_thread_each():
            self.rule_set_ = compact_rules(sample, self.max_conditions)
        self.rules_ = list(self.rule_set_.rules)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Returns the softmax of the scores: the probabilities if all classes were equally common."""
        table = self._read_table(X)
        shares: Floats = softmax(class_scores(self.rule_set_, table), axis=1)
        return shares
