"""Which methods a study compares, and which of them it may save."""

from collections.abc import Iterable
from dataclasses import dataclass

from cardiorisk.common.errors import InputError
from cardiorisk.common.options import option
from cardiorisk.methods.base import Method, refuse_unused_prior
from cardiorisk.methods.cox import COX
from cardiorisk.methods.recommended import RECOMMENDED
from cardiorisk.methods.registry import DEFAULT, EVERY, normal_name, parse_method
from cardiorisk.methods.training import TrainingSet


@dataclass
class MethodChoice:
    compared: list[Method]
    savable: list[Method]  # the best of these is saved
    # Fitted only to be set beside the others: reduced methods on all columns, and published scores.
    references: list[Method]
    notes: list[str]  # on each method that was added or left out


def choose_methods(
    training: TrainingSet, scores: list[Method], methods: str | None, save: str | None
) -> MethodChoice:
    """`methods` holds names, or the sets `default` and `all`, with commas between.

    `scores` are the published ones that suit the cohort.
    """
    words = [normal_name(each) for each in ("default" if methods is None else methods).split(",")]
    additions = scores if training.follow_up is None else [COX, *scores]
    compared = _distinct(each for word in words if word for each in _expanded(word, additions))
    if not compared:
        raise InputError(f"{option('methods')} names no method.", option="methods")
    saved = [parse_method(save)] if save else []
    named = {*words, *(method.name for method in saved)}
    compared, notes = _suited(_distinct(compared + saved), named, training)

    savable = saved or [each for each in compared if not each.is_published and not each.holds_rows]
    if not savable:
        compared.append(RECOMMENDED)
        notes.append(
            f"{RECOMMENDED.name} is added, to be the saved model: a guideline score, or a "
            "model that "
            f"embeds patients' rows, is saved only when {option('save')} names it."
        )
    if not saved and RECOMMENDED in compared:
        savable = [RECOMMENDED]
    if training.options.calibration != "auto" and not any(each.is_calibrated for each in compared):
        raise InputError(
            f"{option('calibration')} applies to ensemble and the tuned classifiers, and this "
            "study has none.",
            option="calibration",
        )
    refuse_unused_prior(compared, training.options)
    everything = _distinct([*compared, *(each.unreduced for each in compared), *scores])
    return MethodChoice(compared, savable, everything[len(compared) :], notes)


def _expanded(word: str, additions: list[Method]) -> list[Method]:
    names = {"default": DEFAULT, "all": EVERY}.get(word)
    return [*map(parse_method, names), *additions] if names else [parse_method(word)]


def _distinct(methods: Iterable[Method]) -> list[Method]:
    return list({method.name: method for method in methods}.values())


def _suited(
    methods: list[Method], named: set[str], training: TrainingSet
) -> tuple[list[Method], list[str]]:
    """An unsuited method is an error if the user named it, and a note if it came with a set."""
    suited, notes = [], []
    for method in methods:
        try:
            method.check(training)
        except InputError as error:
            if method.name in named:
                raise
            notes.append(f"{method.name} is left out. {error}")
        else:
            suited.append(method)
    return suited, notes
