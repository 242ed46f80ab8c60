"""Every command, method, format and route on a small, a long and a wide table."""

import re
import subprocess
from collections import defaultdict
from pathlib import Path

import httpx
import pyreadstat
from threadpoolctl import threadpool_limits

import cardiorisk as cr
from benchmarks.cohorts import clinic
from benchmarks.rivals.weka import write_arff
from benchmarks.timing import CARDIORISK, call, process
from cardiorisk.methods.registry import EVERY

SHAPES = {"300 × 13": (300, 0), "30,000 × 13": (30_000, 0), "1,000 × 500": (1000, 487)}
WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "csv.gz": lambda table, path: table.to_csv(path, index=False),
    "xlsx": lambda table, path: table.to_excel(path, index=False),
    "arff": write_arff,
    "json": lambda table, path: table.to_json(path, orient="records"),
    "parquet": lambda table, path: table.to_parquet(path),
    "sav": pyreadstat.write_sav,
}
COMMANDS = {
    "study --quick --methods recommended": "study t.csv --quick --methods recommended --out m",
    "audit": "audit t.csv",
    "predict": "predict t.csv --model m --out risks.csv",
    "predict --json": "predict t.csv --model m --json",
    "describe": "describe --model m",
    "validate": "validate t.csv --model m",
    "recalibrate": "recalibrate t.csv --model m --out moved.cardiorisk",
    "--help": "--help",
}


def routes(table):
    patients = table.drop(columns="disease")[:100].to_dict("records")
    command = [*CARDIORISK, "serve", "--model", "m", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                for label, path, body, times in (
                    ("one patient", "/predict", {"json": patients[0]}, 51),
                    ("100 patients", "/predict", {"json": patients}, 5),
                    ("the table", "/predict/file", {"content": Path("t.csv").read_bytes()}, 3),
                ):
                    seconds, reply = call(
                        lambda path=path, body=body: client.post(path, **body), times
                    )
                    reply.raise_for_status()
                    yield f"`POST {path}`, {label}", seconds
        finally:
            server.terminate()


def timings(table):
    for suffix, write in WRITERS.items():
        write(table, path := Path(f"t.{suffix}"))
        yield f"`load`, {suffix}", call(lambda path=path: cr.load(path))[0]
    for label, words in COMMANDS.items():
        yield f"`cardiorisk {label}`", process(*CARDIORISK, *words.split()).seconds
    yield from routes(table)
    cohort = cr.load(table)
    for name in EVERY:
        if not name.startswith("exhaustive") or table.shape[1] < 20:
            with threadpool_limits(1):
                seconds, _ = call(lambda name=name: cr.method(name).fit(cohort.X, cohort.y))
            yield f"tuning and fitting `{name}`", seconds


def measure():
    cr.load("uci")
    results = defaultdict(dict)
    for seed, (shape, (rows, noise_columns)) in enumerate(SHAPES.items(), start=50):
        for work, seconds in timings(clinic(rows, seed, noise_columns)):
            results[work][shape] = seconds
    return results
