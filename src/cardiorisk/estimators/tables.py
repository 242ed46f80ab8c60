"""Reading what a caller passes to an estimator: the table, its categories and the weights."""

from collections.abc import Iterable, Mapping
from copy import copy
from numbers import Number
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from cardiorisk.common.errors import InputError
from cardiorisk.common.wording import listed, quoted
from cardiorisk.estimators.parameters import Rule, check_parameters
from cardiorisk.estimators.sample import Sample


class TableEstimator(BaseEstimator):
    """Reads arrays, and DataFrames with numbers, categories and gaps.

    A column is a category if its dtype is not numeric, or if a `categorical_features` parameter
    names it by position, name or mask. In new rows an unseen category is missing, but codes in
    place of words, or words in place of codes, are refused.

    Attributes
    ----------
    classes_ : ndarray
        The outcome's labels, sorted.
    categories_ : dict of int to Index
        The categories of each column that has them, by the column's position.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of str
        Their names, if the table had any.
    """

    parameter_rules: ClassVar[Mapping[str, Rule]] = {}
    takes_weights: ClassVar[bool] = False
    categories_: dict[int, pd.Index]

    def using(self, settings: Mapping[str, Any]) -> Self:
        """Copy with other settings: `clone` and `set_params`, without their cost or checks.

        Parameters
        ----------
        settings : mapping
            New values by parameter name.

        Returns
        -------
        estimator
            A shallow copy.
        """
        other = copy(self)
        for name, value in settings.items():
            setattr(other, name, value)
        return other

    def _check_parameters(self) -> None:
        check_parameters(self, self.parameter_rules)

    def _refuse_unused_weights(self, sample: Sample) -> None:
        if sample.weights is not None and not self.takes_weights:
            raise InputError(f"{type(self).__name__} does not take sample weights.")

    def _read_training(
        self, X: Any, y: Any, groups: Any = None, site: Any = None, sample_weight: Any = None
    ) -> Sample:
        self._check_parameters()
        self.categories_ = self._find_categories(X)
        matrix, y = validate_data(
            self, self._with_codes(X), y, dtype=np.float64, ensure_all_finite="allow-nan"
        )
        check_classification_targets(y)
        check_consistent_length(y, groups, site)
        weights = None if sample_weight is None else _read_weights(sample_weight, len(y))
        groups, site = (
            None if labels is None else pd.factorize(np.asarray(labels), use_na_sentinel=False)[0]
            for labels in (groups, site)
        )
        levels = np.zeros(matrix.shape[1], dtype=int)
        sample = Sample(matrix, y, levels, groups, site, weights=weights)
        if weights is not None and not weights.all():
            sample = self._without_weightless_rows(sample, X)
        for column, categories in self.categories_.items():
            sample.levels[column] = max(len(categories), 1)
        self.classes_, sample.y = np.unique(sample.y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(f"{type(self).__name__} needs two outcomes, but y has one class.")
        return sample

    def _without_weightless_rows(self, sample: Sample, X: Any) -> Sample:
        """A row of weight zero leaves no trace, not even a category that it alone has."""
        kept = sample.row_weights > 0
        sample = sample.rows(kept)
        if self.categories_:
            table = pd.DataFrame(X).loc[kept]
            self.categories_ = self._find_categories(table)
            sample.X = self._with_codes(table).to_numpy(dtype=float, na_value=np.nan)
        return sample

    def _read(self, X: Any) -> np.ndarray:
        """New rows as a matrix."""
        check_is_fitted(self)
        return validate_data(
            self, self._with_codes(X), reset=False, dtype=np.float64, ensure_all_finite="allow-nan"
        )

    def _find_categories(self, X: Any) -> dict[int, pd.Index]:
        named = getattr(self, "categorical_features", None)
        if named is None and not isinstance(X, pd.DataFrame):
            return {}
        table = pd.DataFrame(X).infer_objects()
        chosen = np.array([dtype.kind not in "iuf" for dtype in table.dtypes])
        if named is not None and len(named):
            chosen[_positions(list(named), table.columns)] = True
        return {
            int(column): pd.Categorical(table.iloc[:, column]).categories
            for column in np.flatnonzero(chosen)
        }

    def _with_codes(self, X: Any) -> Any:
        if not self.categories_ and not isinstance(X, pd.DataFrame):
            return X
        table = pd.DataFrame(X).copy(deep=False)
        for column, dtype in enumerate(table.dtypes):
            if column in self.categories_:
                table.isetitem(column, self._codes(column, table.iloc[:, column]))
            elif dtype.kind == "O":
                table.isetitem(column, pd.to_numeric(table.iloc[:, column]))
        return table

    def _codes(self, column: int, values: pd.Series) -> np.ndarray:
        categories = self.categories_[column]
        codes = categories.get_indexer(values)
        unmatched = codes < 0
        if (
            unmatched.any()
            and len(categories)
            and (unseen := unmatched & ~values.array.isna()).any()
        ):
            _refuse_other_coding(str(values.name), values[unseen].unique(), categories)
        return np.where(unmatched, np.nan, codes)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags


def _positions(named: list[Any], columns: pd.Index) -> np.ndarray:
    try:
        if isinstance(named[0], str):
            return np.array([columns.get_loc(name) for name in named])
        return np.arange(len(columns))[named]
    except (KeyError, IndexError):
        raise InputError(
            f"categorical_features is {named!r}, which does not fit the table's columns: "
            f"{listed(columns)}.",
            option="categorical_features",
        ) from None


def _coding(value: object) -> str:
    if pd.api.types.is_bool(value):
        return "flag"
    if isinstance(value, Number):
        return "number"
    return "numeral" if str(value).lstrip("-").replace(".", "", 1).isdecimal() else "word"


def _refuse_other_coding(column: str, unseen: Iterable[object], categories: pd.Index) -> None:
    """A value of another sort than every category is another coding, not a new category."""
    fitted = set(map(_coding, categories))
    if "numeral" in fitted:  # a text column of "1" and "2" may also hold "3 or more"
        fitted.add("word")
    for value in unseen:
        if _coding(value) not in fitted:
            raise InputError(
                f"Column {quoted(column)} holds the {_coding(value)} {quoted(value)}, but was "
                f"fitted on the categories {listed(map(quoted, categories))}. Give its values as "
                "they were written in training.",
                column=column,
            )


def _read_weights(sample_weight: Any, rows: int) -> np.ndarray:
    try:
        weights = np.asarray(sample_weight, dtype=float)
    except (TypeError, ValueError):
        raise InputError("sample_weight must hold numbers.", option="sample_weight") from None
    if weights.shape != (rows,):
        problem = f"has shape {weights.shape}; expected one weight for each of {rows:,} rows"
    elif not (np.isfinite(weights) & (weights >= 0)).all():
        problem = "must be finite and not negative"
    elif not weights.any():
        problem = "is zero in every row"
    else:
        return weights
    raise InputError(f"sample_weight {problem}.", option="sample_weight")
