"""What the estimators share: reading arrays and frames as scikit-learn expects."""

from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from playtype.common.arrays import Floats, Ints
from playtype.common.errors import PlaytypeError
from playtype.learners.coding import Coding


@lru_cache(maxsize=4)
def _column_names(count: int) -> tuple[str, ...]:
    return tuple(f"x{place}" for place in range(count))


def _as_frame(X: Any) -> pd.DataFrame:
    if not isinstance(X, pd.DataFrame) and hasattr(X, "__arrow_c_stream__") and not isinstance(X, pd.Series):
        X = pa.table(X).to_pandas()
    if isinstance(X, pd.DataFrame) and X.size:
        return X
    # NumPy would turn every cell of a list that mixes numbers and text into text.
    cells = check_array(X, dtype=object if isinstance(X, list) else None, ensure_all_finite=False)
    return pd.DataFrame(cells, columns=list(_column_names(cells.shape[1])))


def _are_plain_arrays(X: Any, y: Any) -> bool:
    if type(X) is not np.ndarray or X.ndim != 2 or not X.size or X.dtype.kind not in "fiub":
        return False
    return type(y) is np.ndarray and y.shape == (len(X),) and y.dtype.kind in "iubU" and not np.isinf(X).any()


def require(holds: bool, option: str, value: object, wanted: str) -> None:
    """Raises an error that names the option and what it must be, unless the check holds."""
    if not holds:
        raise PlaytypeError(f"{option} must be {wanted}, not {value!r}.")


def require_count(option: str, value: object) -> None:
    require(isinstance(value, Integral) and int(value) >= 1, option, value, "a whole number from 1")


class TableClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier of arrays or frames, with text columns and missing values."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _read_training(self, X: Any, y: Any) -> tuple[Floats, Ints]:
        """Returns the coded values and labels, and sets ``coding_``, ``classes_`` and the column names."""
        # scikit-learn's checks take longer than growing a small tree, and plain arrays need none of them.
        if _are_plain_arrays(X, y):
            self.__dict__.pop("feature_names_in_", None)
            self.n_features_in_ = X.shape[1]
            self.coding_ = Coding(_column_names(X.shape[1]), {})
            values: Floats = np.array(X.T, np.float64, order="C")
        else:
            table = _as_frame(X)
            validate_data(self, X, y, skip_check_array=True)
            y = column_or_1d(y, warn=True)
            if pd.isna(y).any():
                raise PlaytypeError("y contains NaN: some labels are missing. Leave those rows out.")
            check_consistent_length(table, y)
            check_classification_targets(check_array(y, ensure_2d=False, dtype=None, input_name="y"))
            self.coding_ = Coding.of(table)
            values = self.coding_.encode(table)
        self.classes_, labels = np.unique(y, return_inverse=True)
        return values, labels

    def _read_table(self, X: Any) -> pd.DataFrame:
        """Returns new cases under the column names that training used."""
        check_is_fitted(self)
        table = _as_frame(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return table.set_axis(self.coding_.names, axis=1)

    def _read(self, X: Any) -> Floats:
        table = self._read_table(X)
        return self.coding_.encode(table)

    def predict(self, X: Any) -> np.ndarray:
        """Returns the likeliest class of each row, in the form in which the labels were given."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])
