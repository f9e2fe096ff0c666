"""How quickly and how well loads are planned."""

import json
import random
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from frame import Bench, Figure, Job, case, output_of, quantity

SLOTS = 64

# Takes a fixed time for each file, and a time for each record that depends on the entity.
STAND_IN_LOADER = """#!/bin/sh
case $1 in PARTY) share=1 ;; POLICY) share=3 ;; *) share=0.5 ;; esac
sleep "$(awk -v share="$share" -v rows="$2" 'END { print 0.3 + (NR - 1) * share * 8 / rows }')"
"""


def result_of(job: Job, verb: str, *options: str | Path) -> Any:
    return json.loads(output_of(shlex.join(map(str, job.command(verb, "--json", *options))) + " 2> /dev/null"))


def write_source(name: str, rows: int) -> Path:
    path = Path(name).resolve()
    path.write_text("id\n" + "".join(f"{row}\n" for row in range(rows)))
    return path


def timing_rows(name: str, records: int, rng: random.Random) -> Iterator[str]:
    """Three loads, which show all three costs. The time of the whole entity varies 10,000-fold."""
    per_record, per_file, slowdown = 10 ** rng.uniform(2, 6) / records, rng.uniform(1, 60), rng.uniform(0, 0.05)
    for count, loaders in ((1, 1), (records, 1), (records, 4)):
        seconds = per_file + per_record * count / loaders * (1 + slowdown * (loaders - 1))
        yield f"{name},{count},{seconds:.4f},{loaders}\n"


@case(rows=500)
def plan(bench: Bench) -> Iterator[Figure]:
    """Plans 500 entities, most of which wait for others, on 64 slots."""
    rng, count, records = random.Random(bench.seed), min(bench.rows, 500), 1000
    source = write_source("ids.csv", records)
    entities, timings = [], ["entity,records,elapsed,parallel\n"]
    for index in range(count):
        earlier = rng.sample(range(index), min(index, rng.randrange(3)))
        columns = ["id", *({"name": f"R{other}", "from": "id", "refers": f"E{other}"} for other in earlier)]
        entities.append({"name": f"E{index}", "source": source, "key": [{"from": "id"}], "columns": columns})
        timings += timing_rows(f"E{index}", records, rng)
    Path("timings.csv").write_text("".join(timings))
    job = bench.job(*entities, layout="csv")
    result_of(job, "run", "--dry-run")

    options = ("--timings", "timings.csv", "--slots", str(SLOTS))
    timing = bench.time(job.command("plan", *options))
    planned = result_of(job, "plan", *options)
    yield quantity(f"Plan {count} entities on {SLOTS} slots", timing.seconds, "s", at_most=1)
    yield quantity("Its makespan to the lower bound", planned["makespan_seconds"] / planned["lower_bound_seconds"], "x")


@case(rows=20_000)
def prediction(bench: Bench) -> Iterator[Figure]:
    """Plans from two trial loads of a stand-in loader, and compares with the whole load."""
    loader = Path("loader").resolve()
    loader.write_text(STAND_IN_LOADER)
    loader.chmod(0o755)
    source, key = write_source("ids.csv", bench.rows), [{"from": "id", "key_table": "party"}]
    job = bench.job(
        {"name": "PARTY", "source": source, "key": key},
        {"name": "POLICY", "source": source, "key": key, "parent": "PARTY"},
        {"name": "AGENT", "source": source, "key": [{"from": "id"}]},
        layout="csv",
    )
    load = ("--slots", "4", "--", str(loader), "{entity}", str(bench.rows))
    for share in (100, 10):
        result_of(job, "run", "--limit", str(max(bench.rows // share, 1)))
        result_of(job, "load", "--trial", *load)
    result_of(job, "run", "--dry-run")
    planned = result_of(job, "plan", "--slots", "4")
    Path("plan.json").write_text(json.dumps(planned))
    result_of(job, "run", "--plan", "plan.json")
    error = abs(planned["makespan_seconds"] / result_of(job, "load", *load)["seconds"] - 1)
    yield quantity("Makespan planned from trials, off the measured one by", 100 * error, "%", at_most=10)
