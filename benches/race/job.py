"""One row of the race: a network, what is asked of it, and the cases."""

import csv
import gzip
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
States = NDArray[np.int64]

UNSEEN = -1


@dataclass
class Job:
    """Variables and states are positions. A table has an axis for each variable of its scope, the child last."""

    workload: str
    bif: Path
    names: list[str]
    states: list[list[str]]
    scopes: list[list[int]]
    tables: list[Numbers]
    targets: list[int]
    cases: States

    @property
    def is_batch(self) -> bool:
        return self.workload in ("classify", "diagnose")

    def named(self, case: States) -> dict[str, str]:
        return {self.names[v]: self.states[v][s] for v, s in enumerate(case) if s != UNSEEN}

    def log_probability(self, world: list[int]) -> float:
        chances = [table[tuple(world[v] for v in scope)] for scope, table in zip(self.scopes, self.tables)]
        return float(np.log(chances).sum())


def read_uai(path: Path) -> tuple[list[list[int]], list[Numbers]]:
    words = iter(path.read_text().split()[1:])

    def counted() -> list[str]:
        return [next(words) for _ in range(int(next(words)))]

    sizes = [int(size) for size in counted()]
    scopes = [[int(v) for v in counted()] for _ in range(int(next(words)))]
    return scopes, [np.array(counted(), dtype=float).reshape([sizes[v] for v in scope]) for scope in scopes]


def most_ancestral(scopes: list[list[int]]) -> int:
    """The first of the roots with the most descendants."""
    children: list[list[int]] = [[] for _ in scopes]
    for *parents, child in scopes:
        for parent in parents:
            children[parent].append(child)

    def descendants(root: int) -> int:
        reached, front = set[int](), {root}
        while front:
            reached |= front
            front = {child for v in front for child in children[v]} - reached
        return len(reached)

    return max((scope[0] for scope in scopes if len(scope) == 1), key=descendants)


def make_job(bbnc: str, source: Path, workload: str, count: int, seed: int, folder: Path) -> Job:
    """`source` is a gzipped BIF file. A single case comes from the JSON file beside it, if there is one."""
    bif, text = folder / source.stem, gzip.decompress(source.read_bytes()).decode()
    bif.write_text(text)
    declarations = re.findall(r"^variable\s+(\S+)[^\]]*\]\s*\{(.*?)\}", text, re.MULTILINE)
    names = [name for name, _ in declarations]
    states = [[state.strip() for state in listed.split(",")] for _, listed in declarations]
    subprocess.run([bbnc, "convert", bif, folder / "model.uai"], check=True, capture_output=True)
    scopes, tables = read_uai(folder / "model.uai")

    def positions(case: dict[str, str]) -> list[int]:
        return [own.index(case[name]) if name in case else UNSEEN for name, own in zip(names, states)]

    targets = [most_ancestral(scopes)] if workload == "classify" else list(range(len(names)))
    job = Job(workload, bif, names, states, scopes, tables, targets, np.empty(0, dtype=np.int64))
    stored = source.with_name(f"{bif.stem}.json")
    if stored.exists() and not job.is_batch:
        job.cases = np.array([positions(json.loads(stored.read_text())["evidence"])])
        return job

    command = [bbnc, "sample", str(bif), "-n", str(count if job.is_batch else 1), "--seed", str(seed)]
    drawn = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    worlds = np.array([positions(row) for row in csv.DictReader(drawn.splitlines())])
    is_leaf = np.isin(range(len(names)), [v for scope in scopes for v in scope[:-1]], invert=True)
    shares = 0.2 if workload == "diagnose" else (0.9 if workload == "classify" else 0.5) * is_leaf
    job.cases = np.where(np.random.default_rng(seed).random(worlds.shape) < shares, worlds, UNSEEN)
    return job
