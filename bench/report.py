"""Runs the three builds of the benchmarks, and prints their results as Markdown tables."""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from chart import Bar, draw_chart

# Which benchmarks each build runs.
BUILDS = {
    "native": ".",
    "default": "float/100000/",
    "unoptimized": "(cube|towns-radius)/float/100000/",
}

# The README's chart: a benchmark of the native build, its rival, and what to call it.
CHART = [
    ("cube/float/100000", "nanoflann", "Grid: rebuild and all neighbors, 3D"),
    ("square/float/100000", "nanoflann", "Grid: rebuild and all neighbors, 2D"),
    ("towns-radius/float/100000", "nanoflann", "Quadtree: radius query"),
    ("towns-nearest/float/100000", "nanoflann", "Quadtree: nearest 8"),
    ("towns-box/float/100000", "Boost", "Quadtree: box query"),
    ("towns-insert/float/100000", "Boost", "Quadtree: insert"),
    ("towns-move/float/100000", "hash grid", "Quadtree: move everything"),
    ("interest/float/100000", "hash grid", "Interest: one tick"),
    ("zones-nested-tiled/float/100000", "plain walk", "Tracker: nested rectangles"),
    ("real-outlines/double/7343", "Boost", "Tracker: countries and provinces"),
]


@dataclass
class Result:
    name: str
    counters: dict[str, float]

    def median(self, side: str = "vicinity") -> float:
        return self.counters[f"median:{side}"]

    def ratio(self, side: str) -> float:
        """How many times as long as Vicinity the side takes."""
        return self.counters[f"ratio:{side}"]

    def other_sides(self) -> list[str]:
        sides = [key.removeprefix("median:") for key in self.counters if key.startswith("median:")]
        return [side for side in sides if side != "vicinity"]

    def row(self) -> str:
        others = [
            f"{side.removeprefix('vicinity ')} {duration(self.median(side))}, "
            + times_as_fast(1 / self.ratio(side) if side.startswith("vicinity") else self.ratio(side))
            for side in self.other_sides()
        ]
        slowest = self.counters.get("p99:vicinity")
        cells = [self.name, duration(self.median()), duration(slowest) if slowest else ""]
        return "| " + " | ".join([*cells, f"{self.counters['bytes:vicinity']:.0f}", "; ".join(others)]) + " |"


def duration(nanoseconds: float) -> str:
    for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if nanoseconds >= size * 0.9995:
            return f"{nanoseconds / size:.3g} {unit}"
    return f"{nanoseconds:.3g} ns"


def times_as_fast(times: float) -> str:
    return f"**{times:,.0f}×**" if times >= 100 else f"**{times:.3g}×**" if times >= 1 else f"**{times:.2f}×**"


def run_build(program: Path, wanted: list[str]) -> tuple[list[Result], dict[str, str]]:
    """Each benchmark gets a process of its own, so that none inherits another's heap."""
    listed = subprocess.run([program, "--benchmark_list_tests"], capture_output=True, text=True, check=True).stdout
    names = [name for name in listed.split() if all(re.search(pattern, name) for pattern in wanted)]
    results: list[Result] = []
    context: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        short_name = name.split("/iterations")[0]
        print(f"[{number}/{len(names)}] {short_name}", file=sys.stderr, flush=True)
        arguments = [str(program), f"--benchmark_filter=^{name}$", "--benchmark_format=json"]
        finished = subprocess.run(arguments, capture_output=True, text=True, check=False)
        if finished.returncode != 0:
            sys.exit(f"{short_name} failed:\n{finished.stdout}{finished.stderr}")
        output = json.loads(finished.stdout)
        context = output["context"]
        results.append(Result(short_name, output["benchmarks"][0]))
    return results, context


def compile_seconds(root: Path, header: str) -> float:
    command = [os.environ.get("CXX", "c++"), "-std=c++20", "-fsyntax-only", f"-I{root}/include", "-x", "c++", "-"]
    times: list[float] = []
    for _ in range(2):
        start = time.perf_counter()
        subprocess.run(command, input=f"#include <{header}>", text=True, check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("root", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("filter", nargs="?", default="", help="a regular expression over the benchmarks' names")
    parser.add_argument("--chart", type=Path, help="where to draw the README's chart")
    options = parser.parse_args()

    for build, selection in BUILDS.items():
        program = options.root / "build/bench" / build / "bench/vicinity_bench"
        results, context = run_build(program, [selection, options.filter])
        if not results:
            continue
        print(f"\n### {build.capitalize()}: {context['simd']}, {context['compiler']}, {context['rivals']}\n")
        print("| Benchmark | Median | 99th percentile | Bytes an item | Others, and how many times as fast Vicinity is |")
        print("|---|--:|--:|--:|---|", *(result.row() for result in results), sep="\n", flush=True)
        if options.chart and build == "native":
            found = {(each.name, side): each.ratio(side) for each in results for side in each.other_sides()}
            bars = [Bar(label, rival, found[name, rival]) for name, rival, label in CHART if (name, rival) in found]
            options.chart.write_text(draw_chart(bars), encoding="utf-8")

    if not options.filter:
        print("\n### Compile time\n\n| A file that includes | Parses in |\n|---|--:|")
        ours = ["neighbor_grid", "quadtree", "interest_manager", "region_tracker", "vicinity"]
        for header in ["memory_resource", *(f"vicinity/{name}.hpp" for name in ours)]:
            print(f"| `<{header}>` | {compile_seconds(options.root, header):.2f} s |")


if __name__ == "__main__":
    main()
