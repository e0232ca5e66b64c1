"""Races bbnc's whole process against other engines, and prints a Markdown table for each workload.

docs/performance.md has the method. It needs GNU time, and Python 3.12 with requirements.txt.
"""

import argparse
import csv
import json
import pickle
import re
import subprocess
import sys
from dataclasses import dataclass, replace
from importlib.metadata import distribution
from itertools import islice
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from job import Job, make_job
from rivals import CHECKED_CASES, RIVALS

HERE = Path(__file__).parent
WORKLOADS = ["first", "classify", "diagnose", "mpe"]

# A rival's time for a batch is extrapolated from at most this many cases.
RIVAL_CASES = 5000

# The statuses of a process that `timeout` or the kernel has ended.
STOPPED = (124, 137)

# pyAgrum reads BIF in single precision.
TOLERANCE = 1e-5


@dataclass
class Finish:
    name: str
    seconds: float
    megabytes: float
    answers: list[list[float]]


def run_once(command: list[str], limit: float, folder: Path) -> float | None:
    """Leaves the output in `folder`, and gives the peak memory in MB, or `None` if time or memory ran out."""
    watched = ["time", "--format=%M", f"--output={folder / 'peak'}", "timeout", str(limit), *command]
    with (folder / "output").open("w") as output:
        run = subprocess.run(watched, stdout=output, stderr=subprocess.PIPE, text=True, check=False)
    if run.returncode == 0:
        return int((folder / "peak").read_text()) / 1024
    # Any other failure must not count as a loss.
    if run.returncode not in STOPPED and not re.search("memory|bad_alloc", run.stderr, re.IGNORECASE):
        sys.exit(run.stderr)
    return None


def run_rival(name: str, job: Job, limit: float) -> Finish | None:
    folder = job.bif.parent
    (folder / "job").write_bytes(pickle.dumps(replace(job, cases=job.cases[:RIVAL_CASES])))
    megabytes = run_once(
        [sys.executable, "-B", str(HERE / "rivals.py"), name, str(folder / "job")], limit, folder
    )
    if megabytes is None:
        return None
    timing = json.loads((folder / "output").read_text().splitlines()[-1])
    return Finish(name, timing["set_up"] + len(job.cases) * timing["per_case"], megabytes, timing["answers"])


def our_command(bbnc: str, job: Job) -> list[str]:
    if not job.is_batch:
        findings = ", ".join(f'"{name}" = "{state}"' for name, state in job.named(job.cases[0]).items())
        bar = " | " if findings else ""
        query = f"mpe({findings})" if job.workload == "mpe" else f"marginals(*{bar}{findings})"
        return [bbnc, str(job.bif), "--format=json", "-q", query]
    cases, path = [job.named(case) for case in job.cases], job.bif.with_name("cases.csv")
    seen = set[str]().union(*cases)
    with path.open("w", newline="") as file:
        table = csv.DictWriter(file, [name for name in job.names if name in seen])
        table.writeheader()
        table.writerows(cases)
    targets = [f"--target={job.names[job.targets[0]]}"] if job.workload == "classify" else []
    return [bbnc, "score", str(job.bif), str(path), *targets]


def our_answers(job: Job) -> list[list[float]]:
    with job.bif.with_name("output").open() as output:
        if job.is_batch:
            return [list(map(float, row[:-1])) for row in islice(csv.reader(output), 1, CHECKED_CASES + 1)]
        answer = json.load(output)
    if job.workload == "mpe":
        return [[states.index(state) for states, state in zip(job.states, answer["assignment"].values())]]
    return [[p for posterior in answer["marginals"].values() for p in posterior.values()]]


def run_ours(bbnc: str, job: Job, limit: float) -> Finish:
    command = our_command(bbnc, job)
    megabytes = run_once(command, limit, job.bif.parent)
    if megabytes is None:
        sys.exit(f"bbnc failed on {job.bif.stem}")
    times: list[float] = []
    while len(times) < 3 or (len(times) < 21 and sum(times) < 1):
        started = perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        times.append(perf_counter() - started)
    return Finish("bbnc", median(times), megabytes, our_answers(job))


def agree(job: Job, ours: Finish, theirs: Finish) -> bool:
    if job.workload == "mpe":
        our_log, their_log = (job.log_probability(list(map(int, one.answers[0]))) for one in (ours, theirs))
        return abs(our_log - their_log) < TOLERANCE
    return all(np.allclose(a, b, rtol=0, atol=TOLERANCE) for a, b in zip(ours.answers, theirs.answers))


def race(workload: str, network: str, entry: dict[str, str], options: argparse.Namespace) -> float | None:
    """Prints one row, and gives how many times faster bbnc was, if a rival finished."""
    with TemporaryDirectory() as folder:
        source, count = options.data / f"{network}.bif.gz", int(entry.get("cases") or 200)
        job = make_job(options.bbnc, source, workload, count, options.seed, Path(folder))
        ours = run_ours(options.bbnc, job, options.limit)
        usual = "toulbar2" if workload == "mpe" else entry.get(workload, "pyagrum-lazy")
        finishes = [run_rival(name, job, options.limit) for name in options.rivals or [usual] if name]
    right = [finish for finish in finishes if finish and agree(job, ours, finish)]
    if any(finishes) and not right:
        sys.exit(f"no rival agrees with bbnc on {network}")
    best = min(right, key=lambda finish: finish.seconds, default=None)
    row = f"| {network} | {ours.seconds * 1e3:,.1f} | {ours.megabytes:.0f} |"
    if best is None:
        print(f"{row} none | | | |", flush=True)
        return None
    ratio: float = best.seconds / ours.seconds
    print(
        f"{row} {best.name} | {best.seconds * 1e3:,.1f} | {best.megabytes:,.0f} | {ratio:,.1f}× |", flush=True
    )
    return ratio


def main() -> None:
    with (HERE / "entries.csv").open() as file:
        entries = {entry["network"]: entry for entry in csv.DictReader(file)}
    shipped = Path(str(distribution("pgmpy").locate_file("pgmpy/utils/example_models")))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bbnc", help="a release build")
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    parser.add_argument("--networks", nargs="+", default=[name for name in entries if entries[name]["cases"]])
    parser.add_argument("--data", type=Path, default=shipped, help="the folder of NETWORK.bif.gz")
    parser.add_argument("--rivals", nargs="+", choices=RIVALS, help="instead of the one in entries.csv")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--limit", type=float, default=45, help="the seconds that a process may take")
    options = parser.parse_args()
    for workload in options.workloads:
        print(
            f"\n| {workload} | bbnc, ms | MB | Fastest rival | ms | MB | Ratio |\n|---|--:|--:|---|--:|--:|--:|"
        )
        rows = [race(workload, name, entries.get(name, {}), options) for name in options.networks]
        if ratios := [ratio for ratio in rows if ratio]:
            print(f"\nGeometric mean {geometric_mean(ratios):,.1f}×, least {min(ratios):,.1f}×.")


if __name__ == "__main__":
    main()
