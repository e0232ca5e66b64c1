"""Times every command on models of five shapes, at two sizes, and prints the worst of each as Markdown.

Usage: python benches/scale.py BBNC. It needs GNU time and `prlimit`, and nothing beyond Python's library.
"""

import random
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

SIZES = (10_000, 100_000)
ADDRESS_SPACE = 3 << 30
FORMATS = ("bbn", "bif", "xml", "net", "xdsl", "uai")

# Every model has a variable `First` with a descendant `Last`, and both have the states `a` and `b`.
FIRST = "var First: {a, b} ~ uniform\n"


def row(chance: random.Random) -> str:
    share = chance.randint(100, 899)
    return f"[0.{share}, 0.{1000 - share}]"


def children(size: int, parent_of: Callable[[int], int]) -> Iterator[str]:
    names, chance = ["First", *(f"V{at}" for at in range(2, size)), "Last"], random.Random(1)
    for at in range(1, size):
        yield f"var {names[at]}: {{a, b}} given {names[parent_of(at)]} {{\n"
        yield f"    a => {row(chance)}\n    b => {row(chance)}\n}}\n"


def tree(size: int) -> Iterator[str]:
    chance = random.Random(2)
    return children(size, lambda at: chance.randrange(max(0, at - 30), at))


def star(size: int) -> Iterator[str]:
    return children(size, lambda _: 0)


def table(size: int) -> Iterator[str]:
    yield f"var P: 1..{size // 20} ~ uniform\nvar Q: 1..100 ~ uniform\nvar Last: {{a, b}} given First, P, Q {{\n"
    chance = random.Random(1)
    for first in "ab":
        for p in range(1, size // 20 + 1):
            yield from (f"{first}, {p}, {q} => {row(chance)}\n" for q in range(1, 101))
    yield "}\n"


def states(size: int) -> Iterator[str]:
    yield f"var S: 1..{size} given First {{ a => uniform; b => 1 }}\n"
    yield "var Last: {a, b} given S { 1 => a; _ => [0.3, 0.7] }\n"


def gate(size: int) -> Iterator[str]:
    yield from (f"var C{at}: bool ~ 0.001\n" for at in range(size))
    yield "var G: bool ~ noisy_or {\nFirst = a => 0.5\n"
    yield from (f"C{at} => 0.{at % 89 + 10}\n" for at in range(size))
    yield "}\nvar Last: {a, b} given G { true => a; false => [0.3, 0.7] }\n"


def commands(model: str) -> Iterator[tuple[str, list[str], str]]:
    """Each job's title, arguments and standard input."""
    yield from ((f"`{name}`", [name, "m.bbn"], "") for name in ("check", "info"))
    for kind, query in {
        "P": "P(First | Last = a)",
        "marginals": "marginals(* | Last = a)",
        "mpe": "mpe(Last = a)",
        "map": "map(First | Last = a)",
        "independent": "independent(First, Last)",
        "information": "information(First)",
        "sensitivity": "sensitivity(First = a | Last = a)",
        "explain": "explain P(First | Last = a)",
    }.items():
        yield f"`{kind}`", ["m.bbn", "-q", query], ""
    yield "`score`, 20 cases", ["score", "m.bbn", "-"], "Last\n" + "a\nb\n" * 10
    yield "`sample --given`, 100 cases", ["sample", "m.bbn", "-n", "100", "--given", "Last = a"], ""
    yield "`fmt`", ["fmt", "-"], model
    yield "`draw` as DOT", ["draw", "m.bbn", "-o", "m.dot"], ""
    yield "`repl`, the model piped in", ["repl"], model
    yield "`repl`, 10 findings and queries", ["repl", "m.bbn"], "observe Last = a\nP(First)\n" * 10
    yield "`repl`, 10 declarations and queries", ["repl", "m.bbn"], "var Z: bool ~ 0.5\nP(Z)\n" * 10
    for extension in FORMATS:
        yield "`convert`, any format", ["convert", "m.bbn", f"out.{extension}"], ""
        yield "`check`, any format", ["check", f"out.{extension}"], ""


@dataclass
class Cost:
    seconds: float
    megabytes: float


def measure(command: list[str], standard_input: str, folder: Path) -> Cost | None:
    """The cost of a command, or `None` if it rightly refuses the job."""
    watched = ["time", "--format=%M", "--output=peak", "prlimit", f"--as={ADDRESS_SPACE}", *command]
    start = perf_counter()
    run = subprocess.run(
        watched,
        input=standard_input,
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    seconds = perf_counter() - start
    if run.returncode == 0:
        return Cost(seconds, int((folder / "peak").read_text()) / 1024)
    # A wide gate has no full table, so also no file to read back, and no affordable `mpe`.
    if not any(code in run.stderr for code in ("table-too-large", "cannot-read", "too-costly")):
        sys.exit(f"{command}: {run.stderr}")
    return None


def main() -> None:
    bbnc = str(Path(sys.argv[1]).resolve())
    pairs: dict[str, list[tuple[Cost, Cost]]] = defaultdict(list)
    for shape in (tree, star, table, states, gate):
        costs = []
        for size in SIZES:
            model = FIRST + "".join(shape(size))
            with TemporaryDirectory() as name:
                folder = Path(name)
                (folder / "m.bbn").write_text(model)
                jobs = commands(model)
                costs.append([(job, measure([bbnc, *words], text, folder)) for job, words, text in jobs])
        for (job, small), (_, large) in zip(*costs, strict=True):
            if small and large:
                pairs[job].append((small, large))

    print("| Job | Seconds | MB | Growth in time |\n|---|--:|--:|--:|")
    for job, measured in pairs.items():
        seconds = max(large.seconds for _, large in measured)
        megabytes = max(large.megabytes for _, large in measured)
        growth = max(large.seconds / small.seconds for small, large in measured)
        print(f"| {job} | {seconds:.1f} | {megabytes:.0f} | {growth:.0f}× |")


if __name__ == "__main__":
    main()
