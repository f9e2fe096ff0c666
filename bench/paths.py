"""Work that the main job was not tuned for, to show that no path is slow."""

import re
import shlex
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from frame import (
    LOADSMITH,
    Bench,
    Figure,
    case,
    faster,
    output_of,
    peers,
    quantity,
    require,
    require_same_bytes,
    within,
)
from frame.claims import claim_entity, require_rows_of

OWN_LAYOUT = """
name: own
version: "7"
extension: dat
width: 280
formats: {date: DDMMYYYY}
file_header:
  - fields: [{text: "00"}, {from: entity, width: 12}, {from: date, width: 8}]
record:
  - fields: [{text: "10"}, {from: operation, width: 1}, {from: key1, width: 10}, {from: key2, width: 4}]
  - each: column
    fields: [{text: "20"}, {from: ordinal, width: 3}, {from: name, width: 24}, {from: value, width: 200},
             {from: key1, width: 10}, {from: key2, width: 4}, {from: entity, width: 12}]
file_trailer:
  - fields: [{text: "99"}, {from: records, width: 10}, {from: lines, width: 12}]
"""


def write_layout(path: str, text: str) -> Path:
    Path(path).write_text(text)
    return Path(path).resolve()


@case(rows=1_000_000)
def variants(bench: Bench) -> Iterator[Figure]:
    """The main job with one thing changed, against the main job."""
    claims = bench.generate("claims")
    reference = bench.time_run(bench.job(claim_entity(claims)))
    built_in = output_of([LOADSMITH, "layout", "gis-style"])
    skipping, changed = re.subn(r"(?m)^( *)- each: column\b.*", r"\g<0>\n\1  skip_nulls: true", built_in)
    require(changed == 1, "gis-style has no line for each column")
    changes: list[tuple[str, Path, dict[str, object], float]] = [
        ("a user's own layout", claims, {"layout": write_layout("own.yaml", OWN_LAYOUT)}, 1.3),
        ("skipped NULLs", claims, {"layout": write_layout("skipping.yaml", skipping)}, 1.3),
        ("EBCDIC output", claims, {"encoding": "IBM037"}, 1.3),
        ("accented text", bench.generate("claims", "accents"), {}, 1.3),
        ("shuffled keys", bench.generate("claims", "shuffled"), {}, 1.3),
        ("64 partitions", claims, {"partitions": 64}, 1.3),
        ("gzip output", claims, {"compression": "gzip"}, 1.5),
        ("zip output", claims, {"compression": "zip"}, 1.5),
    ]
    for work, source, settings, at_most in changes:
        job = bench.job(claim_entity(source), folder="job", **settings)
        ours = bench.time_run(job)
        require_rows_of(source, job)
        yield within(work, ours, "main job", reference, at_most)
    accents, apart = bench.generate("claims", "accents"), Path("apart.csv").resolve()
    apart.write_text(unicodedata.normalize("NFD", accents.read_text("utf-8")), "utf-8")
    job = bench.job(claim_entity(apart), folder="job")
    ours = bench.time_run(job)
    require_rows_of(accents, job)
    yield within("accents saved apart from their letters", ours, "main job", reference, 1.3)


def against_polars(bench: Bench, work: str, shape: str) -> Figure:
    source = bench.generate(shape)
    job = bench.job(claim_entity(source))
    ours = bench.time_run(job)
    theirs = bench.time_peer(peers.polars_records, source, "peer.zst")
    require_same_bytes(peers.records_of(job), "zstd -dc peer.zst")
    return faster(work, ours, "Polars", theirs, at_least=4)


@case(rows=1_000_000)
def narrow(bench: Bench) -> Iterator[Figure]:
    """3 columns to gis-style."""
    yield against_polars(bench, "3 columns", "narrow")


@case(rows=300_000)
def sparse(bench: Bench) -> Iterator[Figure]:
    """80 short, mostly empty columns to gis-style."""
    yield against_polars(bench, "80 short, mostly empty columns", "sparse")


@case(rows=100_000)
def wide(bench: Bench) -> Iterator[Figure]:
    """300 columns to gis-style."""
    yield against_polars(bench, "300 columns", "wide")


@case(rows=200_000)
def entities(bench: Bench) -> Iterator[Figure]:
    """200 small entities in one job, which share the rows."""
    each = replace(bench, rows=max(1, bench.rows // 200))
    source = each.generate("claims")
    entity = claim_entity(source) | {"key": [{"from": "account"}, {"from": "image"}]}
    job = bench.job(entity, *(entity | {"name": f"CLAIM{n}"} for n in range(2, 201)))
    ours = bench.time_run(job)
    require_rows_of(source, job)
    yield quantity(f"200 entities of {each.rows:,} rows", ours.seconds, "s", at_most=2)
    yield quantity("cores that they keep busy", ours.cpu_seconds / ours.seconds, "cores", at_least=1.5)


@case(rows=1_000_000)
def row_layouts(bench: Bench) -> Iterator[Figure]:
    """One line a row, in zstd. Either of a layout's two targets is enough."""
    source = bench.generate("claims")
    layouts: dict[str, Callable[[Path, str], None]] = {"postgres": peers.polars_postgres, "csv": peers.polars_csv}
    for layout, peer in layouts.items():
        job = bench.job({"name": "CLAIM", "source": source}, layout=layout)
        ours = bench.time_run(job)
        theirs = bench.time_peer(peer, source, "peer.zst")
        output_of("zstd -dc peer.zst > expanded")
        require_same_bytes(job.expanded(), "cat expanded")
        floor = bench.time(["zstd", "-1", "-T0", "-f", "expanded"])
        figures = [
            faster(f"{layout} layout", ours, "Polars", theirs, at_least=2),
            within("or the same", ours, "zstd -1 alone", floor, at_most=1.3),
        ]
        either = any(figure.met for figure in figures)
        yield from (replace(figure, met=None) if either and not figure.met else figure for figure in figures)


@case(rows=1_000_000)
def stored_sources(bench: Bench) -> Iterator[Figure]:
    """Compressed and UTF-16 sources, to plain CSV."""
    plain = shlex.quote(str(bench.generate("claims")))
    forms = [
        ("gzip", "claims.csv.gz", f"gzip -1 < {plain}", "utf-8"),
        ("zstd", "claims.csv.zst", f"zstd < {plain}", "utf-8"),
        ("UTF-16", "claims.csv", f"iconv -f UTF-8 -t UTF-16 {plain}", "utf-16"),
    ]
    for form, name, making, encoding in forms:
        output_of(f"{making} > {name}")
        source = Path(name).resolve()
        job = bench.job({"name": "CLAIM", "source": source}, layout="csv", compression="none")
        ours = bench.time_run(job)
        theirs = bench.time_peer(peers.duckdb_csv, source, encoding, "peer.csv")
        require_same_bytes(job.expanded(), "cat peer.csv")
        yield faster(f"{form} source", ours, "DuckDB", theirs, at_least=2)


@case(rows=10)
def start(bench: Bench) -> Iterator[Figure]:
    """From start to exit, with next to nothing to do."""
    few = replace(bench, rows=10, repeat=max(bench.repeat, 10))
    source = few.generate("claims")
    job = few.job(claim_entity(source))
    yield quantity("a 10-row job", few.time_run(job).seconds * 1000, "ms", at_most=50)
    require_rows_of(source, job)
    yield quantity("--help", few.time([LOADSMITH, "--help"]).seconds * 1000, "ms", at_most=10)
