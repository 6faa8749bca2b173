"""Builds the benchmarks in one configuration, and runs them."""

import json
import os
import resource
import shlex
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Result:
    name: str
    counters: dict[str, float]
    context: dict[str, str]

    def nanoseconds(self, side: str = "vicinity") -> float:
        return self.counters[f"median:{side}"]

    def ratios(self) -> list[tuple[str, float]]:
        """Each rival, and how many times as long as Vicinity it takes. The fastest comes first."""
        sides = {key.removeprefix("ratio:"): value for key, value in self.counters.items() if key.startswith("ratio:")}
        del sides["vicinity"]
        return sorted(sides.items(), key=lambda side: side[1])


@dataclass(frozen=True)
class BuildCost:
    seconds: float
    code_bytes: int


@dataclass(frozen=True)
class Configuration:
    name: str
    flags: str
    library: str = "vicinity::vicinity"
    build_type: str = "Release"  # vicinity::compiled optimizes its engines itself only in the others.

    @property
    def directory(self) -> Path:
        return ROOT / "build/bench" / self.name

    def configure(self, with_doubles: bool) -> None:
        data = os.environ.get("VICINITY_DATA_DIR", "")
        flags = self.flags + ("" if with_doubles else " -DVICINITY_BENCH_NO_DOUBLES")
        settings = {
            "CMAKE_BUILD_TYPE": self.build_type,
            f"CMAKE_CXX_FLAGS_{self.build_type.upper()}": flags,
            "CMAKE_RUNTIME_OUTPUT_DIRECTORY": self.directory / "bin",
            "VICINITY_PROGRAMS_LINK": self.library,
            "VICINITY_DATA_DIR": Path(data).resolve() if data else "",
        }
        definitions = [f"-D{key}={value}" for key, value in settings.items()]
        output_of(["cmake", "-S", str(ROOT), "--preset", "bench", "-B", str(self.directory), *definitions])

    def build(self, programs: list[str]) -> None:
        print(f"Building with {self.flags}, through {self.library}", file=sys.stderr, flush=True)
        # Given several targets, make builds one at a time, so the operations have one that stands for them all.
        targets = ["vicinity_operations"] if programs == OPERATIONS else programs
        output_of(["cmake", "--build", str(self.directory), "--parallel", str(os.cpu_count()), "--target", *targets])

    def run(self, program: str, is_wanted: Callable[[str], bool], repeats: int = 1) -> list[Result]:
        """Each run gets a process of its own, so that none inherits another's heap. The middle ratio is kept.

        The benchmarks take turns, so that a few busy seconds of the machine do not fall on all the runs of one.
        """
        path = str(self.directory / "bin" / program)
        names = {listed: listed.split("/iterations")[0] for listed in output_of([path, "--benchmark_list_tests"]).split()}
        runs: dict[str, list[Result]] = {listed: [] for listed, name in names.items() if is_wanted(name)}
        for _ in range(repeats):
            for listed, own in runs.items():
                print(f"Running {names[listed]}", file=sys.stderr, flush=True)
                output = json.loads(output_of([path, f"--benchmark_filter=^{listed}$", "--benchmark_format=json"]))
                own.append(Result(names[listed], output["benchmarks"][0], output["context"]))
        return [sorted(own, key=lambda run: [ratio for _, ratio in run.ratios()])[repeats // 2] for own in runs.values()]

    def build_cost(self, file: str) -> BuildCost | None:
        """Compiles a file of bench/build_cost as CMake would. One that needs a missing library has no cost."""
        commands: list[dict[str, str]] = json.loads((self.directory / "compile_commands.json").read_text())
        for each in commands:
            if Path(each["file"]) != ROOT / "bench/build_cost" / file:
                continue
            print(f"Compiling {file}", file=sys.stderr, flush=True)
            command = shlex.split(each["command"])
            start = cpu_seconds_of_children()
            subprocess.run(command, cwd=each["directory"], check=True)
            seconds = cpu_seconds_of_children() - start
            sizes = output_of(["size", str(Path(each["directory"], command[command.index("-o") + 1]))])
            return BuildCost(seconds, code_bytes=int(sizes.splitlines()[1].split()[0]))
        return None


SCENES = ["vicinity_scenes"]
OPERATIONS = sorted(f"vicinity_bench_{file.stem}" for file in (ROOT / "bench/operations").glob("*.cpp"))


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def output_of(command: list[str]) -> str:
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode != 0:
        sys.exit(f"{shlex.join(command)} failed:\n{finished.stdout}{finished.stderr}")
    return finished.stdout
