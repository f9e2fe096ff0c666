"""Nested families, and many entities from one source."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import duckdb

from frame import Bench, Figure, Job, Timing, case, faster, quantity, require, require_same_bytes, within
from frame.claims import claim_entity

ROW_LAYOUT = """
record:
  - separator: "|"
    fields: [{from: entity}, {from: key1}, {from: key2}, {from: key3}, {each: column, from: value}]
"""
FAMILY = {"POLICY": ["policy"], "TERM": ["policy", "term"], "EVENT": ["policy", "term", "event"]}
ROWS_A_POLICY = 10  # itself, 3 terms, and 2 events of each
ENTITIES = 40


def write_family(policies: int, seed: int, members: Iterable[str] = FAMILY) -> None:
    """A file for each member, each in an order of its own."""
    keys = {
        "POLICY": (1, "'P' || 10000000 + n as policy"),
        "TERM": (3, "'P' || 10000000 + n // 3 as policy, 'T' || n % 3 as term"),
        "EVENT": (6, "'P' || 10000000 + n // 6 as policy, 'T' || n // 2 % 3 as term, 'E' || n % 2 as event"),
    }
    for name in members:
        each, columns = keys[name]
        duckdb.sql(f"""copy (select {columns}, 'C' || hash(n, {seed}) % 900 as code, hash(n) % 100000 as amount,
            date '2010-01-01' + (hash(n, 2) % 5000)::int as day from range({policies * each}) rows(n)
            order by hash(n, {seed}, {each})) to '{name}.csv'""")


def nest_in_duckdb(out: str) -> None:
    for name in FAMILY:
        duckdb.sql(f"create table {name} as from read_csv('{name}.csv', all_varchar = true)")
    duckdb.sql(f"""
        create table p as select *, rowid + 1 key1 from policy;
        create table t as select term.*, key1, row_number() over (partition by key1 order by term.rowid) key2
            from term join p using (policy);
        copy (select concat_ws('|', entity, key1, key2, key3, code, amount, day) from (
            select 'POLICY' entity, key1, 0 key2, 0 key3, code, amount, day from p
            union all select 'TERM', key1, key2, 0, code, amount, day from t
            union all select 'EVENT', key1, key2, row_number() over (partition by key1, key2 order by event.rowid),
                event.code, event.amount, event.day from event join t using (policy, term))
            order by key1, key2, key3) to '{out}' (header false, quote '', escape '')""")


@case(rows=20_000_000)
def nesting(bench: Bench) -> Iterator[Figure]:
    """Three levels of unsorted rows, each parent followed by its children in one plain file."""
    write_family(bench.rows // ROWS_A_POLICY, bench.seed)
    Path("rows.yaml").write_text(ROW_LAYOUT)
    columns = ["code", {"name": "amount", "type": "integer"}, {"name": "day", "type": "date"}]
    entities = [
        {"name": name, "source": f"../{name}.csv", "key": key, "columns": columns} | ({"parent": up} if up else {})
        for (name, key), up in zip(FAMILY.items(), [None, *FAMILY], strict=False)
    ]
    apart = bench.job(*entities, folder="apart", layout="../rows.yaml", compression="none")
    nested = bench.job(entities[0] | {"nest": True}, *entities[1:], layout="../rows.yaml", compression="none")
    ours, unnested = bench.time_run(nested), bench.time_run(apart)
    theirs = bench.time_peer(nest_in_duckdb, "peer.txt")
    require_same_bytes(nested.expanded(), "cat peer.txt")
    yield faster("3 levels, nested", ours, "DuckDB", theirs, at_least=2)
    extra = max(ours.peak_bytes - unnested.peak_bytes, 0) / 1e6
    yield quantity("its peak memory, beyond that of the same entities apart", extra, "MB", at_most=512)


def inherit_in_duckdb(out: str) -> None:
    duckdb.sql(f"""copy (select t.code, t.amount, p.code product, p.day starts
        from (select *, row_number() over () n from read_csv('TERM.csv', all_varchar = true)) t
        join read_csv('POLICY.csv', all_varchar = true) p using (policy) order by n) to '{out}'""")


def against_a_join(bench: Bench, work: str, job: Job) -> tuple[Timing, Figure]:
    ours = bench.time_run(job)
    theirs = bench.time_peer(inherit_in_duckdb, "peer.csv")
    require_same_bytes(f"cat {job.folder}/out/G*/TERM.*csv", "cat peer.csv")
    return ours, faster(work, ours, "DuckDB", theirs, at_least=2)


def inherit(bench: Bench) -> Iterator[Figure]:
    write_family(bench.rows // 4, bench.seed, ["POLICY", "TERM"])
    policy = {"name": "POLICY", "source": "../POLICY.csv", "key": FAMILY["POLICY"], "columns": ["code", "day"]}
    term = {"name": "TERM", "source": "../TERM.csv", "key": FAMILY["TERM"], "parent": "POLICY"}
    taken = [{"name": "product", "from": "POLICY.code"}, {"name": "starts", "from": "POLICY.day"}]
    alone = bench.job(policy, term | {"columns": ["code", "amount"]}, folder="alone", layout="csv", compression="none")
    joined = bench.job(policy, term | {"columns": ["code", "amount", *taken]}, layout="csv", compression="none")
    ours, figure = against_a_join(bench, "a parent's columns", joined)
    yield figure
    extra = max(ours.peak_bytes - bench.time_run(alone).peak_bytes, 0) / 1e6
    yield quantity("its peak memory, beyond that of the same entities without", extra, "MB", at_most=256)


@case(rows=20_000_000)
def inheriting(bench: Bench) -> Iterator[Figure]:
    """Unsorted terms take two columns from about as many policies as a table in memory may hold."""
    return inherit(bench)


@case(rows=40_000_000)
def joining(bench: Bench) -> Iterator[Figure]:
    """The same with too many policies for a table, so that they are joined on disk."""
    return inherit(bench)


@case(rows=20_000_000)
def looking_up(bench: Bench) -> Iterator[Figure]:
    """The same columns through a look-up, with no keys."""
    write_family(bench.rows // 4, bench.seed, ["POLICY", "TERM"])
    looked_up = {"product": "policies.code", "starts": "policies.day"}
    taken = [{"name": name, "from": "policy", "clean": {"lookup": value}} for name, value in looked_up.items()]
    term = {"name": "TERM", "source": "../TERM.csv", "columns": ["code", "amount", *taken]}
    lookups = {"policies": {"source": "../POLICY.csv", "key": "policy"}}
    job = bench.job(term, layout="csv", compression="none", lookups=lookups)
    yield against_a_join(bench, "two look-ups in a large table", job)[1]


@case(rows=1_000_000)
def routing(bench: Bench) -> Iterator[Figure]:
    """The main job's rows in 40 entities, told apart by one column of one source."""
    duckdb.sql(f"""copy (select *, 'T' || hash(account) % {ENTITIES} as type
        from read_csv('{bench.generate("claims")}', all_varchar = true)) to 'typed.csv'""")
    whole = claim_entity(Path("typed.csv").resolve()) | {"key": ["account", "image"]}
    one = bench.time_run(bench.job(whole, folder="one"))
    job = bench.job(*(whole | {"name": f"T{n}", "where": {"type": f"T{n}"}} for n in range(ENTITIES)))
    many = bench.time_run(job)
    require(sum(entity["inserted"] for entity in job.entities()) == bench.rows, "rows were lost or doubled")
    yield within(f"{ENTITIES} entities from one source", many, "one entity", one, at_most=1.5)
