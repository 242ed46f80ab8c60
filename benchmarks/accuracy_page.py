"""The accuracy results as the tables of docs/performance.md and the README."""

import numpy as np

from cardiorisk.metrics.intervals import corrected_t
from cardiorisk.report.formats import figure
from scripts.build_docs import fill, table

PAGE, OURS = "docs/performance.md", ("recommended", "ensemble")
TEST_TO_TRAINING = 1 / 4  # in five folds


def _lead(methods, ours, rival):
    """Split by split, on the splits that the rival ran."""
    theirs = methods[rival]["auroc"]
    return np.subtract(methods[ours]["auroc"][: len(theirs)], theirs)


def _best_rival(methods):
    rivals = [name for name in methods if name not in OURS]
    return min(rivals, key=lambda name: _lead(methods, "ensemble", name).mean())


def _by_method(first, rows, cell):
    """A row for each item of `rows`, and a column for each method."""
    names = list(dict.fromkeys(name for methods in rows.values() for name in methods))
    lines = [
        [label, *(cell(methods[name]) if name in methods else "–" for name in names)]
        for label, methods in rows.items()
    ]
    return table([first, *names], lines)


def _auroc(method):
    return f"{np.mean(method['auroc']):.3f}"


def _against_best(label, methods):
    """All on the same splits: those that the best rival ran."""
    rival = _best_rival(methods)
    splits = len(methods[rival]["auroc"])
    ours, other, theirs = (np.mean(methods[name]["auroc"][:splits]) for name in (*OURS, rival))
    return [label, f"{ours:.3f}", f"{other:.3f}", f"{theirs:.3f}, {rival}"]


def _write_real(cohorts):
    rows = {
        f"{name}{'' if each['chose_constants'] else ' †'}, {each['patients']:,}": each["methods"]
        for name, each in cohorts.items()
    }
    first = "Cohort, patients"
    headline = [_against_best(*each) for each in rows.items()]
    fill("README.md", "accuracy", table([first, *OURS, "Best rival"], headline))
    leads = [
        [
            label,
            rival,
            *(
                figure(corrected_t(_lead(methods, name, rival), TEST_TO_TRAINING), signed=True)
                for name in OURS
            ),
        ]
        for label, methods in rows.items()
        for rival in [_best_rival(methods)]
    ]
    fill(PAGE, "real", _by_method(first, rows, _auroc))
    fill(PAGE, "leads", table([first, "Best rival", *OURS], leads))
    fill(PAGE, "cpu", _by_method(first, rows, lambda each: f"{np.median(each['seconds']):.2f}"))


def write_accuracy(results):
    if results["real"]:
        _write_real(results["real"])
    fill(PAGE, "simulated", _by_method("Cohorts", results["simulated"], _auroc))
    fill(PAGE, "public", _by_method("Protocol", results["public"], _auroc))
    costs = [each["value"] for each in results["hidden_tests"]]
    hidden = (
        f"Over the {len(costs)} sets of tests that can be hidden from a fitted `recommended` on "
        "Cleveland, its Brier score\nis at worst "
        f"{max(costs):+.4f} from that of a model refitted without them.\n"
    )
    fill(PAGE, "hidden", hidden)
    rows = [
        [each["policy"], f"{each['mean_cost']:.0f}", f"{each['accuracy']:.1%}"]
        for each in results["ordering"]
    ]
    fill(PAGE, "ordering", table(["Policy", "Mean cost", "Accuracy"], rows))
