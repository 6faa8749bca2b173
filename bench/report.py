"""Measures what docs/performance.md shows, or the full sweep, and prints it as Markdown."""

import argparse
import re
import sys

import tables
from chart import Bar, draw_chart
from contents import BUILD_COST_CONFIGURATIONS, BUILD_COST_FILES, CHART, MEMORY, MEMORY_CONFIGURATION, TABLES, Row, Table
from measure import ROOT, Configuration, Result

PAGE = ROOT / "docs/performance.md"
PICTURE = ROOT / "docs/images/speed.svg"


class Report:
    """Prints each section as it is measured, and keeps it for the page."""

    def __init__(self, pattern: str, with_doubles: bool) -> None:
        self.pattern = re.compile(pattern)
        self.with_doubles = with_doubles
        self.sections: dict[str, str] = {}
        self.results: dict[tuple[Configuration, str], Result] = {}

    def add(self, name: str, text: str) -> None:
        self.sections[name] = text
        print(f"\n### {name}\n\n{text}", flush=True)

    def found(self, configuration: Configuration, rows: list[Row]) -> list[tuple[Row, Result]]:
        return [(row, result) for row in rows if (result := self.results.get((configuration, row.benchmark)))]

    def add_speed(self, table: Table) -> None:
        wanted = {row.benchmark for row in table.rows if self.pattern.search(row.benchmark)}
        if not wanted:
            return
        table.configuration.configure(self.with_doubles)
        table.configuration.build(table.programs)
        for program in table.programs:
            for result in table.configuration.run(program, wanted.__contains__, table.repeats):
                self.results[table.configuration, result.name] = result
        found = self.found(table.configuration, table.rows)
        if found:
            self.add(table.name, tables.speed_table([(row.label, result) for row, result in found]))

    def add_sweep(self, configuration: Configuration, programs: list[str]) -> None:
        configuration.configure(self.with_doubles)
        configuration.build(programs)
        for program in programs:
            if results := configuration.run(program, lambda name: bool(self.pattern.search(name))):
                heading = f"{program}, with {configuration.flags}, through {configuration.library}"
                self.add(heading, tables.sweep_table(results))

    def add_memory(self) -> None:
        if found := self.found(MEMORY_CONFIGURATION, MEMORY):
            self.add("Memory", tables.memory_table([(row.label, result) for row, result in found]))

    def add_build_cost(self) -> None:
        if not self.pattern.search("build-cost"):
            return
        for configuration in BUILD_COST_CONFIGURATIONS:
            configuration.configure(self.with_doubles)
        costs = {
            label: [configuration.build_cost(file) for configuration in BUILD_COST_CONFIGURATIONS]
            for file, label in BUILD_COST_FILES.items()
        }
        self.add("Build cost", tables.build_cost_table([each.library for each in BUILD_COST_CONFIGURATIONS], costs))

    def add_versions(self) -> None:
        if self.results:
            context = next(iter(self.results.values())).context
            self.add("Versions", f"The compiler is {context['compiler']}. Other libraries: {context['rivals']}.")

    def bars(self) -> dict[str, list[Bar]]:
        """A rival that is not installed has no bar."""
        groups: dict[str, list[Bar]] = {}
        for heading, rows in CHART.items():
            for row in rows:
                result = self.results.get((row.configuration, row.benchmark))
                if result and (ratio := dict(result.ratios()).get(row.rival)):
                    groups.setdefault(heading, []).append(Bar(row.label, row.rival, ratio))
        return groups

    def write(self) -> None:
        page = PAGE.read_text(encoding="utf-8")
        for name, text in self.sections.items():
            before, marker, rest = page.partition(f"<!-- {name} -->\n")
            if not marker:
                sys.exit(f"{PAGE} has no place marked <!-- {name} -->")
            page = f"{before}{marker}{text}\n{rest[rest.index('<!-- end -->'):]}"
        PAGE.write_text(page, encoding="utf-8")
        PICTURE.write_text(draw_chart(self.bars()), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument(
        "filter", nargs="?", default="", help="a regular expression over names such as cube/float/100000 or build-cost"
    )
    parser.add_argument("--all", action="store_true", help="every workload at every size, in float and double")
    parser.add_argument("--write", action="store_true", help="put the figures on the page, and draw the README's chart")
    options = parser.parse_args()
    if options.write and (options.all or options.filter):
        parser.error("--write needs the page's own figures, so it takes no filter and no --all")

    report = Report(options.filter, with_doubles=options.all)
    if options.all:
        for configuration, programs in dict.fromkeys((table.configuration, tuple(table.programs)) for table in TABLES):
            report.add_sweep(configuration, list(programs))
    else:
        for table in TABLES:
            report.add_speed(table)
        report.add_memory()
    report.add_build_cost()
    report.add_versions()
    if not report.sections:
        sys.exit(f"Nothing matches {options.filter}. Names that the page does not show need --all.")
    if options.write:
        report.write()


if __name__ == "__main__":
    main()
