"""The commands that read a generation or a state."""

import shlex
from collections.abc import Iterator

from frame import LOADSMITH, Bench, Figure, Job, Timing, case, output_of, quantity, require_same_bytes, within
from frame.claims import KEY, claim_entity, require_rows_of


def line(*words: object) -> str:
    return shlex.join(map(str, words))


def rate(work: str, bench: Bench, ours: Timing) -> Figure:
    return quantity(work, bench.rows / ours.seconds / 1e6, "million rows/s", at_least=3)


@case(rows=1_000_000)
def reading_back(bench: Bench) -> Iterator[Figure]:
    """verify and show, on the main job's generation."""
    source = bench.generate("claims")
    job = bench.job(claim_entity(source))
    output_of(job.command("run"))
    require_rows_of(source, job)
    floor = bench.time(["zstd", "-t", *job.files()])
    yield within("verify", bench.time([LOADSMITH, "verify", job.generation()]), "zstd -t", floor, at_most=1)
    show = bench.time([LOADSMITH, "show", job.generation(), "--entity", "CLAIM"])
    yield within("show", show, "zstd -t", floor, at_most=2)


def exporting(job: Job) -> str:
    return line(*job.command("keys export", "image"))


@case(rows=1_000_000)
def key_files(bench: Bench) -> Iterator[Figure]:
    """keys export, and keys import into an empty state."""
    entity = {"name": "CLAIM", "source": bench.generate("keys", "shuffled"), "key": KEY}
    job, empty = bench.job(entity), bench.job(entity, folder="empty")
    output_of(job.command("run"))
    yield rate("keys export", bench, bench.time(f"{exporting(job)} > keys.csv"))
    ours = bench.time(empty.command("keys import", "image", "keys.csv"), before=empty.forget)
    require_same_bytes(exporting(empty), "cat keys.csv")
    yield rate("keys import", bench, ours)


@case(rows=1_000_000)
def reconcile(bench: Bench) -> Iterator[Figure]:
    """An export of the target, which equals the baseline."""
    job = bench.job(claim_entity(bench.generate("claims")))
    output_of(job.command("run"))
    output_of(f"{line(LOADSMITH, 'show', job.generation(), '--entity', 'CLAIM')} > target.csv")
    yield rate("reconcile, 24 columns", bench, bench.time(job.command("reconcile", "--entity", "CLAIM", "target.csv")))
