"""Checks that other tools load what `bbnc convert` writes, and find the same marginals.

Usage: python .ci/peers.py BBNC [MODEL...]

Needs pgmpy and pyAgrum. With no MODEL it converts a small one of its own, with awkward names.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pyagrum  # type: ignore[import-untyped,import-not-found,unused-ignore]
from pgmpy import inference, readwrite  # type: ignore[import-untyped,import-not-found,unused-ignore]

Marginals = dict[str, dict[str, float]]

# pyAgrum reads numbers in single precision.
TOLERANCE = 1e-6

# Parents of unequal sizes show a wrong order. There is no `noisy_or`, since pgmpy drops
# XDSL's noisy-MAX nodes, and no variable with one state, which pyAgrum refuses.
MODEL = r"""
# A "quoted" description; with <markup> & a \ in it.
var "X-ray": {"<5", "5 to 12", ">=12"} ~ [0.2, 0.3, 0.5]
var "Größe": {klein, "groß"} ~ [1e-20, _]
var data: bool ~ 0.3
var Data: {on, off} ~ on
var Die[1]: 1..4 given "X-ray", data, Data {
    "<5", true, _ => [0.1, 0.2, 0.3, 0.4]
    ">=12", _, _  => weights [5, 1, 1, 0]
    _             => [0.7, 0.1, 0.15, 0.05]
}
var High: bool = Die[1] > 2 or "Größe" = klein
var Pain: {none, mild, severe} ~ noisy_max {
    High            => [0.2, 0.5, 0.3]
    "X-ray" != "<5" => [0.6, 0.3, 0.1]
}
"""


def by_bbnc(bbnc: str, path: Path) -> Marginals:
    command = [bbnc, str(path), "-q", "marginals(*)", "--format", "json"]
    answer = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    marginals: Marginals = answer["marginals"]
    return marginals


def by_pgmpy(reader: Any, path: Path) -> Marginals:
    model = reader(str(path)).get_model()
    engine = inference.VariableElimination(model)
    factors = {name: engine.query([name], show_progress=False) for name in model.nodes()}
    return {name: dict(zip(f.state_names[name], f.values, strict=True)) for name, f in factors.items()}


def by_pyagrum(path: Path) -> Marginals:
    model = pyagrum.loadBN(str(path))
    engine = pyagrum.LazyPropagation(model)  # type: ignore[no-untyped-call]
    return {
        name: dict(
            zip(
                model.variable(name).labels(),
                engine.posterior(name).tolist(),  # type: ignore[no-untyped-call]
                strict=True,
            )
        )
        for name in model.names()
    }


PEERS: dict[str, Callable[[Path], Marginals]] = {
    "bif": partial(by_pgmpy, readwrite.BIFReader),
    "xml": partial(by_pgmpy, readwrite.XMLBIFReader),
    "xdsl": partial(by_pgmpy, readwrite.XDSLReader),
    "net": by_pyagrum,
}


def difference(ours: Marginals, theirs: Marginals) -> float:
    """The largest difference in a probability; a name that only one side has is infinitely far."""
    if {name: list(states) for name, states in ours.items()} != {n: list(s) for n, s in theirs.items()}:
        return float("inf")
    return max(abs(p - theirs[name][state]) for name, states in ours.items() for state, p in states.items())


def all_numbers(marginals: Marginals) -> list[float]:
    return sorted(p for states in marginals.values() for p in states.values())


def main(bbnc: str, *models: str) -> int:
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        own = Path(folder, "awkward.bbn")
        own.write_text(MODEL, encoding="utf-8")
        for model in [Path(name) for name in models] or [own]:
            original = all_numbers(by_bbnc(bbnc, model))
            for extension, peer in PEERS.items():
                copy = Path(folder, f"copy.{extension}")
                subprocess.run(
                    [bbnc, "convert", str(model), str(copy)],
                    check=True,
                    capture_output=True,
                )
                # Names may have changed, so the copy is held to the original by its numbers alone.
                ours = by_bbnc(bbnc, copy)
                drift = max(abs(a - b) for a, b in zip(original, all_numbers(ours), strict=True))
                worst = max(drift, difference(ours, peer(copy)))
                failures += not worst <= TOLERANCE
                print(f"{model.name} as .{extension}: off by at most {worst:.1e}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
