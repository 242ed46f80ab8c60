"""How a study was run, and the command that repeats it."""

import shlex
from pathlib import Path

from typing_extensions import TypedDict

from cardiorisk.common.options import as_flag
from cardiorisk.common.records import versions
from cardiorisk.methods.large_tables import notes_on_shortcuts
from cardiorisk.model.threshold import ThresholdRule
from cardiorisk.studies.context import StudyContext


class StudyProtocol(TypedDict):
    folds: int
    inner_folds: int  # 1 stands for a single held-back part
    repeats: int
    seed: int
    threshold: float
    threshold_rule: ThresholdRule
    quick: bool
    notes: list[str]
    command: str
    versions: dict[str, str]


def protocol(study: StudyContext) -> StudyProtocol:
    config, folds = study.config, study.plan.folds
    training_rows = len(study.training) * (folds - 1) // folds
    shortcuts = notes_on_shortcuts(study.choice.compared, training_rows)
    return StudyProtocol(
        folds=folds,
        inner_folds=config.fit_options.inner_folds(training_rows),
        repeats=config.repeats,
        seed=config.seed,
        threshold=study.threshold.risk,
        threshold_rule=study.threshold.rule,
        quick=config.quick,
        notes=study.choice.notes + study.plan.notes + shortcuts,
        command=command_line("study", study.cohort.name, study.cohort.options | config.to_repeat()),
        versions=versions(),
    )


def command_line(command: str, data: str, options: dict[str, object]) -> str:
    """Files are named without their folders, which could name a person."""
    words = ["cardiorisk", command, data]
    for name, value in options.items():
        words.append(as_flag(name, None))
        if isinstance(value, Path):
            words.append(value.name)
        elif isinstance(value, float):
            words.append(str(value).removesuffix(".0"))
        elif value is not True:
            words.append(",".join(value) if isinstance(value, list) else str(value))
    return shlex.join(words)
