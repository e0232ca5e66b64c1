"""Measures what a second core gains on large jobs, beside the most that this machine gives, as Markdown.

Usage: python benches/cores.py BBNC. It needs nothing beyond Python's library.
"""

import random
import subprocess
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

ROUNDS = 9


def grid(rows: int, columns: int, states: int) -> Iterator[str]:
    """Each cell depends on the one above it and the one before it. The last is `Last`."""
    chance = random.Random(1)
    names = [*(f"V{cell}" for cell in range(rows * columns - 1)), "Last"]
    yield f"var V0: 1..{states} ~ uniform"
    for cell in range(1, rows * columns):
        parents = [names[cell - columns]] * (cell >= columns) + [names[cell - 1]] * (cell % columns > 0)
        yield f"var {names[cell]}: 1..{states} given {', '.join(parents)} {{"
        for combination in product(range(1, states + 1), repeat=len(parents)):
            weights = chance.sample(range(1, 1000), states)
            yield f"{', '.join(map(str, combination))} => weights {weights}"
        yield "}"


def diagnosis() -> Iterator[str]:
    chance = random.Random(1)
    yield "for d in 1..500 { var D[d]: bool ~ 0.01 }"
    for finding in range(4000):
        causes = "; ".join(f"D[{disease}] => 0.5" for disease in chance.sample(range(1, 501), 10))
        yield f"var F[{finding}]: bool ~ noisy_or {{ {causes}; leak => 0.01 }}"


def jobs() -> Iterator[tuple[str, Iterator[str], list[str]]]:
    """Each job's title, model and arguments."""
    marginals = ["m.bbn", "-q", "marginals(* | Last = 1)"]
    yield "All marginals, 22 × 22 grid, 2 states", grid(22, 22, 2), marginals
    yield "One posterior, 24 × 24 grid, 2 states", grid(24, 24, 2), ["m.bbn", "-q", "P(V0 | Last = 1)"]
    yield "All marginals, 12 × 7 grid, 8 states", grid(12, 7, 8), marginals
    findings = ", ".join(f"F[{finding}] = true" for finding in range(12))
    yield "All marginals, 4,000 noisy-ORs", diagnosis(), ["m.bbn", "-q", f"marginals(* | {findings})"]
    yield "`score`, 50,000 cases, 8 × 8 grid", grid(8, 8, 2), ["score", "m.bbn", "cases.csv"]
    yield "`sample`, 500,000 cases, 8 × 8 grid", grid(8, 8, 2), ["sample", "m.bbn", "-n", "500000"]


def cases() -> Iterator[str]:
    chance, columns = random.Random(1), range(0, 63, 3)
    yield ",".join(f"V{cell}" for cell in columns)
    yield from (",".join(chance.choice("12") for _ in columns) for _ in range(50_000))


def seconds(command: list[str], folder: Path, threads: int, copies: int) -> float:
    start, whole = perf_counter(), [*command, f"--threads={threads}"]
    runs = [subprocess.Popen(whole, cwd=folder, stdout=subprocess.DEVNULL) for _ in range(copies)]
    if [run.wait() for run in runs] != [0] * copies:
        sys.exit(f"{command} failed")
    return perf_counter() - start


def main() -> None:
    bbnc = str(Path(sys.argv[1]).resolve())
    print("| Job | Seconds, one core | Gain from two | Gain of two copies |\n|---|--:|--:|--:|")
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "cases.csv").write_text("\n".join(cases()))
        for title, model, words in jobs():
            (folder / "m.bbn").write_text("\n".join(model))
            ways = [(1, 1), (2, 1), (1, 2)] * ROUNDS
            times = [seconds([bbnc, *words], folder, threads, copies) for threads, copies in ways]
            one, two, pair = (median(times[way::3]) for way in range(3))
            print(f"| {title} | {one:.1f} | {one / two:.2f}× | {2 * one / pair:.2f}× |", flush=True)


if __name__ == "__main__":
    main()
