"""Times loadsmith beside Polars and DuckDB on invented data, checks the records, and prints one table.

Exits with 1 if a program fails or its records are wrong. A target that is missed is marked in the table.
"""

import argparse
import contextlib
import importlib
import os
import re
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from frame.bench import LOADSMITH, ROOT, Bench, Case
from frame.figures import Figure, table
from frame.processes import BenchError, output_of


def find_cases() -> dict[str, Case]:
    """By AREA.NAME, with the main area first."""
    areas = sorted((path.stem for path in (ROOT / "bench").glob("*.py")), key=lambda area: (area != "main", area))
    return {
        f"{area}.{name}": value
        for area in areas
        for name, value in vars(importlib.import_module(area)).items()
        if isinstance(value, Case) and value.work.__module__ == area
    }


def is_chosen(name: str, case: Case, wanted: list[str]) -> bool:
    area, own = name.split(".")
    return name in wanted or own in wanted or (not case.on_request and (not wanted or area in wanted))


def count(text: str) -> int:
    number = int(text.replace(",", ""))
    if number < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return number


def read_options(cases: dict[str, Case]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="cases or areas to run (default: all but the largest)")
    parser.add_argument("--list", action="store_true", help="list the cases")
    parser.add_argument("--rows", type=count, help="rows for every case, instead of its own number")
    parser.add_argument("--repeat", type=count, default=3, help="runs of each program; the best counts (default: 3)")
    parser.add_argument("--seed", type=count, default=1, help="of the invented data (default: 1)")
    parser.add_argument("--folder", type=Path, default=ROOT / "build", help="for scratch data (default: build)")
    options = parser.parse_args()
    for wanted in options.names:
        if not any(is_chosen(name, case, [wanted]) for name, case in cases.items()):
            parser.error(f'"{wanted}" chooses no case; see --list')
    return options


def describe_setting(repeat: int) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    machine = f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}"
    ours = output_of([LOADSMITH, "--version"]).splitlines()[0]
    return f"{ours}, Polars {version('polars')} and DuckDB {version('duckdb')} on {machine}; best of {repeat}."


def main() -> int:
    cases = find_cases()
    options = read_options(cases)
    if options.list:
        for name, case in cases.items():
            print(f"{name:28} {case.rows:>11,}  {case.work.__doc__}{' On request.' * case.on_request}")
        return 0

    figures: list[tuple[str, int, Figure]] = []
    status = 0
    options.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=options.folder.resolve()) as data:
        for name, case in cases.items():
            if not is_chosen(name, case, options.names):
                continue
            bench = Bench(options.rows or case.rows, options.repeat, options.seed, Path(data))
            print(f"{name}: {bench.rows:,} rows", file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=data) as folder, contextlib.chdir(folder):
                try:
                    figures += [(name, bench.rows, figure) for figure in case.work(bench)]
                except BenchError as error:
                    print(f"{name}: {error}", file=sys.stderr)
                    figures.append((name, bench.rows, Figure("FAILED: see above")))
                    status = 1
    print(f"\n{table(figures)}\n\n{describe_setting(options.repeat)}")
    if options.rows:
        print("The targets are set for each case's own number of rows, which --list shows.")
    return status


sys.exit(main())
