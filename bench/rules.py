"""What cleansing rules, checks, look-ups and business totals add to the main job."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import duckdb

from frame import Bench, Figure, case, require, within
from frame.claims import claim_entity

RULES: dict[str, dict[str, object]] = {
    "first_name": {"clean": ["strip_accents", "upper"]},
    "last_name": {"clean": "upper"},
    "street": {"clean": ["one_line", {"truncate": 20}]},
    "zip": {"clean": {"replace": r"^(\d{4})\D*(\d{3}).*", "with": "$1 $2"}},
    "phone": {"clean": {"pad": 12}},
    "notes": {"clean": [{"nulls": ["N/A", "-"]}, {"default": "none"}]},
    "plate": {"check": {"pattern": "[0-9A-Z-]+"}},
    "agent": {"clean": {"lookup": "agents.code"}},
    "product": {"from": ["product", "branch"], "clean": {"lookup": "tariffs.code", "on": "opened"}},
}


def write_references(source: Path) -> dict[str, object]:
    claims = f"read_csv('{source}', all_varchar = true)"
    duckdb.sql(
        f"copy (select distinct agent, 'N' || agent[3:] as code from {claims} where agent <> '') to 'agents.csv'"
    )
    duckdb.sql(
        f"copy (select distinct product, branch, starts, product || starts[3:4] as code from {claims},"
        " (values ('1900-01-01'), ('2010-01-01'), ('2020-01-01')) periods(starts)) to 'tariffs.csv'"
    )
    return {
        "agents": {"source": Path("agents.csv").resolve(), "key": "agent"},
        "tariffs": {"source": Path("tariffs.csv").resolve(), "key": ["product", "branch"], "valid": {"from": "starts"}},
    }


def with_rules(source: Path) -> dict[str, object]:
    entity = claim_entity(source)
    plain = entity["columns"]
    assert isinstance(plain, list)
    columns = [column | RULES.get(column["name"], {}) for column in plain]
    return entity | {"columns": sorted(columns, key=lambda column: column["name"] == "product")}


@case(rows=1_000_000)
def rules(bench: Bench) -> Iterator[Figure]:
    """The main job with ten rules and two look-ups, one of them by date; then with a business total too."""
    source = bench.generate("claims")
    reference = bench.time_run(bench.job(claim_entity(source)))
    lookups = write_references(source)
    job = bench.job(with_rules(source), lookups=lookups)
    ours = bench.time_run(job)
    changed = [rule["changed"] for rule in job.entity()["rules"] if rule["column"] == "product"]
    require(changed == [bench.rows], "not every product was looked up")
    yield within("ten rules and two look-ups", ours, "main job", reference, at_most=1.25)

    totals = {"business_totals": {"by": ["status", "branch"], "sum": "paid"}}
    job = bench.job(with_rules(source) | totals, lookups=lookups)
    ours = bench.time_run(job)
    groups = job.entity()["business_totals"][0]["groups"]
    expected = duckdb.sql(
        "select status, branch, count(*), coalesce(sum(paid::decimal(18, 2)), 0)"
        f" from read_csv('{source}', all_varchar = true) group by all order by all nulls first"
    ).fetchall()
    found = [(*group["values"], group["rows"], Decimal(group["sums"][0])) for group in groups]
    require(found == expected, "the business total differs from DuckDB's")
    yield within("the same, and a business total", ours, "main job", reference)
