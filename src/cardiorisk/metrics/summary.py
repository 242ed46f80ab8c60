"""A method's figures. All but AUROC pool the folds. A risk at the threshold is positive."""

import numpy as np

from cardiorisk.metrics.calibration import calibration
from cardiorisk.metrics.classification import classification
from cardiorisk.metrics.discrimination import auroc
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure, mean_loss
from cardiorisk.metrics.losses import log_losses


def all_metrics(held: HeldOut, risk: np.ndarray, threshold: float) -> dict[str, Figure]:
    metrics = {"auroc": auroc(held, risk)}
    if held.site is not None:
        metrics["auroc_within_site"] = auroc(held, risk, within_site=True)
    return (
        metrics
        | classification(held, risk >= threshold)
        | {
            "brier": mean_loss((risk - held.outcome) ** 2, held.group),
            "log_loss": mean_loss(log_losses(risk, held.outcome), held.group),
        }
        | calibration(held, risk)
    )
