"""What re-running each paper shows about its main claim, worded from the measured figures."""

from collections.abc import Callable
from typing import NamedTuple

from cardiorisk.common.wording import listed
from cardiorisk.papers.rows import NOTABLE, PaperRow


class MainFinding(NamedTuple):
    headline: str
    evidence: str


Methods = dict[str, PaperRow]  # a paper's rows on one file
Files = dict[str, Methods]


def main_finding(rows: list[PaperRow]) -> MainFinding:
    """Of one paper, from all of its rows."""
    files: Files = {}
    for row in rows:
        files.setdefault(row["dataset"], {})[row["method"]] = row
    return _FINDINGS[rows[0]["paper"]](files)


def _held(row: PaperRow) -> float:
    return row["held_out"] or 0


def _is_clearly_above(row: PaperRow, other: PaperRow) -> bool:
    """Whether its whole held-out interval lies above the other's figure."""
    return (row["held_out_interval"]["low"] or 0) > _held(other)


def _points(gain: float) -> str:
    return f"{round(100 * gain, 1) + 0.0:+.1f}".replace("-", "−")


def _gain(claim: str, method: str, plain: str, files: Files) -> MainFinding:
    """For a claim that `method` beats `plain`."""
    pairs = {name: (methods[method], methods[plain]) for name, methods in files.items()}
    clear = [name for name, pair in pairs.items() if _is_clearly_above(*pair)]
    if clear:
        verdict = "holds" if len(clear) == len(pairs) else f"holds only on {listed(clear)}"
    elif all(_held(ours) - _held(theirs) < NOTABLE for ours, theirs in pairs.values()):
        verdict = "vanishes"
    else:
        verdict = "is too small to tell from chance"
    evidence = [
        f"On {name} the published gain in accuracy is "
        f"{_points((ours['published'] or 0) - (theirs['published'] or 0))} points. Replicated, it "
        f"is {_points(ours['replicated'] - theirs['replicated'])}, and held out "
        f"{_points(_held(ours) - _held(theirs))} ({_held(ours):.1%} against {_held(theirs):.1%})."
        for name, (ours, theirs) in pairs.items()
    ]
    return MainFinding(f"On held-out patients, {claim} {verdict}.", " ".join(evidence))


def _six_classifiers(files: Files) -> MainFinding:
    rows = [row for name, row in files["cleveland"].items() if "+" not in name]
    rows.sort(key=_held, reverse=True)
    claimed = [files["cleveland"][name] for name in ("mlp", "svm")]
    others = [row for row in rows if row not in claimed]
    if all(_is_clearly_above(ours, theirs) for ours in claimed for theirs in others):
        headline = "On held-out patients, the network and the SVM are best, as it says."
    elif _is_clearly_above(rows[0], rows[-1]):
        headline = "On held-out patients, the network and the SVM are not clearly the best two."
    else:
        headline = "It ranks the network and the SVM first, but held out no classifier stands out."
    interval = rows[0]["held_out_interval"]
    return MainFinding(
        headline,
        f"Their accuracies run from {_held(rows[-1]):.1%} ({rows[-1]['method']}) to "
        f"{_held(rows[0]):.1%} ({rows[0]['method']}), and the best has a 95% interval of "
        f"{interval['low']:.1%} to {interval['high']:.1%}. The network has {_held(claimed[0]):.1%} "
        f"and the SVM {_held(claimed[1]):.1%}.",
    )


def _nbtree(files: Files) -> MainFinding:
    return _gain("NBTree's gain over naive Bayes", "nbtree", "naive-bayes", files)


def _swarm(files: Files) -> MainFinding:
    finding = _gain("the gain from the particle swarm", "pso+naive-bayes", "naive-bayes", files)
    swarm = files["statlog"]["pso+naive-bayes"]
    return finding._replace(
        evidence=f"{finding.evidence} The swarm gives {swarm['replicated']:.1%} when it scores "
        f"subsets on the patients that then test it, and {swarm['without_peeking']:.1%} when it "
        "does not."
    )


def _pca_network(files: Files) -> MainFinding:
    headline, evidence = _gain("the network's gain from PCA", "pca+deep-mlp", "deep-mlp", files)
    for name, methods in files.items():
        row = methods["pca+deep-mlp"]
        published, best = row["published"] or 0, row["spread"]["high"]
        if published > best + NOTABLE:
            headline += f" Its {published:.0%} does not replicate: our best seed gives {best:.1%}."
        if row["on_audited"] is not None and row["on_audited"] < row["spread"]["low"]:
            evidence += (
                f" Repairing {name} takes its protocol from {row['replicated']:.1%} to "
                f"{row['on_audited']:.1%}."
            )
    return MainFinding(headline, evidence)


def _logistic_network(files: Files) -> MainFinding:
    row = files["cleveland"]["p-value+small-mlp"]
    published, interval, seeds = row["published"] or 0, row["held_out_interval"], row["spread"]
    low, high = interval["low"] or 0, interval["high"] or 0
    side = "above" if published > high else "below" if published < low else "in line with"
    return MainFinding(
        f"Its {published:.0%} is {side} the {_held(row):.1%} that it gives on held-out patients.",
        f"That figure's 95% interval is {low:.1%} to {high:.1%}. A single split, as the paper "
        f"used, gives anything from {seeds['low']:.1%} to {seeds['high']:.1%} by the seed alone.",
    )


_FINDINGS: dict[str, Callable[[Files], MainFinding]] = {
    "six-classifiers": _six_classifiers,
    "nbtree": _nbtree,
    "pso-naive-bayes": _swarm,
    "pca-mlp": _pca_network,
    "logistic-network": _logistic_network,
}
