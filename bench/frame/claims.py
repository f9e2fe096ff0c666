"""Jobs for the generator's shapes, and the checks of their records that several areas share."""

import shlex
from pathlib import Path

import duckdb

from frame.bench import LOADSMITH, Job
from frame.processes import output_of, require

KEY = [{"from": "account", "key_table": "account"}, {"from": "image", "key_table": "image"}]
TYPES = {
    "opened": "date",
    "reported": "date",
    "closed": "date",
    "reserve": "decimal",
    "paid": "decimal",
    "excess": "decimal",
    "fault_pct": "integer",
}


def header_of(source: Path) -> list[str]:
    with source.open() as lines:
        return next(lines).strip().split(",")


def claim_entity(source: Path) -> dict[str, object]:
    """The entity CLAIM: two key levels, and every column of a generated source, with its type."""
    columns = [
        {"name": name, "type": TYPES.get(name, "text")} | ({"scale": 2} if TYPES.get(name) == "decimal" else {})
        for name in header_of(source)
    ]
    total = {"total": "paid"} if "paid" in header_of(source) else {}
    return {"name": "CLAIM", "source": source, "key": KEY, "columns": columns, **total}


def require_rows_of(source: Path, job: Job) -> None:
    """The newest generation verifies, and reads back as the source's rows, in any order."""
    output_of([LOADSMITH, "verify", job.generation()])
    output_of(f"{shlex.join(map(str, [LOADSMITH, 'show', job.generation(), '--entity', 'CLAIM']))} > shown.csv")
    row = ", ".join(header_of(source))
    digests = [
        duckdb.sql(f"select count(*), sum(hash([{row}])) from read_csv('{path}', all_varchar = true)").fetchone()
        for path in (source, "shown.csv")
    ]
    Path("shown.csv").unlink()
    require(digests[0] == digests[1], "the records do not read back as the source's rows")
