"""More rows and more cores."""

import json
import os
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from frame import Bench, Figure, Job, Timing, case, faster, note, quantity, require, require_same_bytes
from frame.claims import claim_entity

DISK_BYTES_A_ROW = 300  # of loader file, keys and baseline, with room to spare


@case(rows=1_000_000)
def cores(bench: Bench) -> Iterator[Figure]:
    """What a second thread gains on the main job, and what the serial stages leave for more."""
    entity = claim_entity(bench.generate("claims"))
    alone, pair = bench.job(entity, folder="alone"), bench.job(entity, folder="pair")
    one = bench.time_run(alone, "--threads", "1", "--date", "2030-01-01")
    two = bench.time_run(pair, "--threads", "2", "--date", "2030-01-01")
    require_same_bytes(alone.expanded(), pair.expanded())
    yield faster("two threads", two, "one thread", one, at_least=1.85)

    timed = alone.entity()
    work = sum(timed["stage_seconds"].values())
    for stage, seconds in timed["stage_seconds"].items():
        yield quantity(f"share of the stage `{stage}`", 100 * seconds / work, "%")
    serial = timed["serial_seconds"] / work
    yield quantity("share of the longest serial step", 100 * serial, "%", at_most=4)
    # The serial steps run beside each other and the rest, so only the longest one bounds the gain.
    for count in (16, 64):
        yield quantity(f"ceiling on {count} cores (an estimate)", 1 / max(1 / count, serial), "x")

    shuffled = bench.job(claim_entity(bench.generate("claims", "shuffled")), folder="shuffled")
    bench.time_run(shuffled, "--threads", "1")
    timed = shuffled.entity()
    serial = timed["serial_seconds"] / sum(timed["stage_seconds"].values())
    yield quantity("share of the longest serial step, with shuffled rows", 100 * serial, "%")


def piped_run(bench: Bench, job: Job, variants: list[str], options: list[str]) -> tuple[Timing, Any]:
    """One run on the generator's rows, less the generator's share of the cores, and its entity's counts."""
    generator = shlex.join(
        ["/usr/bin/time", "-o", "generator.cpu", "-f", "%U %S", *bench.generator("claims", *variants)]
    )
    run = shlex.join(map(str, job.command("run", "--json", *options)))
    whole = replace(bench, repeat=1).time(f"{generator} | {run} > manifest.json")
    share = sum(map(float, Path("generator.cpu").read_text().split())) / len(os.sched_getaffinity(0))
    counts = json.loads(Path("manifest.json").read_text())["entities"][0]
    require(counts["read"] == bench.rows, f"{counts['read']} rows were read")
    return replace(whole, seconds=whole.seconds - share), counts


@case(rows=184_000_000, on_request=True)
def huge(bench: Bench) -> Iterator[Figure]:
    """The main job through a pipe, then again with 1% changed. The generator's time is left out."""
    small = replace(bench, rows=min(bench.rows, 1_000_000))
    job = bench.job(claim_entity(replace(bench, rows=1).generate("claims")) | {"source": "-"})
    has_room = shutil.disk_usage(".").free > bench.rows * DISK_BYTES_A_ROW
    options = [] if has_room else ["--dry-run"]
    reference = bench.best(lambda: piped_run(small, job, [], options)[0], before=job.forget)
    job.forget()

    ours, counts = piped_run(bench, job, [], options)
    require(counts["inserted"] == bench.rows, f"{counts['inserted']} rows were written")
    yield quantity("first run" if has_room else "dry run", ours.seconds, "s", at_most=360)
    yield quantity("its peak memory", ours.peak_bytes / 1e9, "GB", at_most=14)
    growth = (ours.seconds / bench.rows) / (reference.seconds / small.rows)
    yield quantity(f"time a row, to that at {small.rows:,} rows", growth, "x", at_most=1.3)
    if not has_room:
        yield note("rerun with 1% changed", "the disk is short")
        return

    ours, counts = piped_run(bench, job, ["changed"], ["--incremental"])
    changed = counts["updated"] + counts["inserted"]
    require(0 <= changed - bench.rows // 100 <= 1, f"{changed} rows were found changed")
    require(counts["deleted"] == counts["inserted"], "a changed key is not one delete and one insert")
    yield quantity("rerun with 1% changed", ours.seconds, "s", at_most=360)
    yield quantity("its peak memory", ours.peak_bytes / 1e9, "GB", at_most=14)
