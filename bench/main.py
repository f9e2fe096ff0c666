"""The main work: loader files, keys and changes, each against the fastest peer."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from frame import Bench, Figure, Job, case, faster, output_of, peak_memory, peers, quantity, require, require_same_bytes
from frame.claims import KEY, claim_entity


@case(rows=1_000_000)
def records(bench: Bench) -> Iterator[Figure]:
    """The main job: claims to gis-style records in zstd, under default settings."""
    source = bench.generate("claims")
    job = bench.job(claim_entity(source))
    ours = bench.time_run(job)
    polars = bench.time_peer(peers.polars_records, source, "polars.zst")
    duckdb = bench.time_peer(peers.duckdb_records, source, "duckdb.zst")
    require_same_bytes(peers.records_of(job), "zstd -dc polars.zst", "zstd -dc duckdb.zst")
    yield faster("24 columns to gis-style", ours, "Polars", polars, at_least=5)
    yield faster("the same", ours, "DuckDB", duckdb)
    yield peak_memory("its peak memory", ours, "Polars", polars, at_most_mb=250)
    size = job.files()[0].stat().st_size / Path("polars.zst").stat().st_size
    yield quantity("its stored size, to that of Polars", size, "x", at_most=1.1)


@case(rows=10_000_000)
def new_keys(bench: Bench) -> Iterator[Figure]:
    """Shuffled rows get two levels of new keys, which are stored."""
    source = bench.generate("keys", "shuffled")
    columns = [{"name": f"key{level}", "key_level": level} for level in (1, 2)]
    entity = {"name": "CLAIM", "source": source, "key": KEY, "columns": columns}
    job = bench.job(entity, layout="csv", compression="none")
    ours = bench.time_run(job)
    database = Path("keys.duckdb")
    theirs = bench.time_peer(
        peers.duckdb_keys, source, str(database), "peer.csv", before=lambda: database.unlink(missing_ok=True)
    )
    require_same_bytes(f"{job.expanded()} | LC_ALL=C sort", "LC_ALL=C sort peer.csv")
    yield faster("new two-level keys", ours, "DuckDB", theirs, at_least=3)
    yield peak_memory("its peak memory", ours, "DuckDB", theirs, at_most_mb=800)


def changes_written(job: Job) -> list[list[str]]:
    """The operation and legacy keys of each gis-style record."""
    exported = csv.reader(io.StringIO(output_of(job.command("keys export", "image"))))
    headers = output_of(f"{job.expanded()} | grep -a ^RH | cut -b 23-40").split()
    operations = {(str(int(line[:12])), str(int(line[12:17]))): line[17] for line in headers}
    return sorted([operations[key1, key2], *legacy] for *legacy, key1, key2 in exported if (key1, key2) in operations)


@case(rows=1_000_000)
def changes(bench: Bench) -> Iterator[Figure]:
    """One row in a hundred has changed since the last run."""
    before, after = bench.generate("claims"), bench.generate("claims", "changed")
    output_of(bench.job(claim_entity(before)).command("run"))
    job = bench.job(claim_entity(after))
    output_of(job.command("run", "--incremental"))  # so that there is always one to discard
    ours = bench.time(job.command("run", "--incremental"), before=lambda: output_of(job.command("discard")))
    peers.duckdb_baseline(before, "baseline.duckdb")
    theirs = bench.time_peer(peers.duckdb_changes, after, "baseline.duckdb", "peer.csv")
    with Path("peer.csv").open() as lines:
        found = sorted(row[:3] for row in list(csv.reader(lines))[1:])
    require(found and changes_written(job) == found, "the changes differ from DuckDB's")
    yield faster("1% of rows changed", ours, "DuckDB", theirs, at_least=2)
