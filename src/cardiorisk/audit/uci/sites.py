"""Giving public patients the hospital that the source records."""

import numpy as np
import pandas as pd

from cardiorisk.audit.state import Sites
from cardiorisk.audit.uci.linking import Links
from cardiorisk.audit.uci.public import public_patients
from cardiorisk.common.findings import Finding
from cardiorisk.common.wording import counted, listed
from cardiorisk.data.builtin import HOSPITALS

MAX_MISPLACED_SHARE = 0.05  # with more, the file's column is not the hospital but another grouping


def sites_from_source(in_file: Sites | None, links: Links, is_stated: bool) -> Sites:
    """Each row's hospital: from the source for public patients, else from the file."""
    names = in_file.names if in_file else np.full(len(links.patient), "other", dtype=object)
    source = np.array(HOSPITALS, dtype=object)[public_patients().site[links.patient]]
    pairs = pd.DataFrame({"file": names, "source": source})[links.unambiguous]
    usual = pairs.groupby("file")["source"].agg(lambda each: each.mode()[0])
    wrong = pairs.index[pairs["file"].map(usual) != pairs["source"]]
    are_slips = len(wrong) <= MAX_MISPLACED_SHARE * len(pairs)
    if is_stated and not (are_slips and usual.is_unique):
        return Sites(names, [])
    findings = []
    if in_file and len(wrong) and are_slips:
        seen = f"{counted(len(wrong), 'patient')} at the wrong hospital: row {listed(wrong + 1)}."
        done = "The source's hospital is used."
        findings.append(Finding("wrong-site", seen, done, rows=len(wrong), level="repair"))
    return Sites(np.where(links.linked, source, names), findings)
