"""The same work in Polars and DuckDB, as fast as we know how. They check no values, and do not flush their output."""

from pathlib import Path

import duckdb
import polars as pl

from frame.bench import Job
from frame.claims import TYPES, header_of

LINE = 300
VALUE = 230
ENTITY = "CLAIM".ljust(20)
TYPE_CODES = {"text": "A", "integer": "N", "decimal": "N", "date": "D"}


def records_of(job: Job) -> str:
    """A line of bash that prints a gis-style file without its header and trailer, which the peers do not write."""
    return f"{job.expanded()} | tail -c +{LINE + 2} | head -c -{LINE + 1}"


def label(name: str) -> str:
    """What a gis-style line has between its keys and its value."""
    return name.ljust(30) + TYPE_CODES[TYPES.get(name, "text")]


def record_ends(names: list[str]) -> tuple[str, str]:
    """What a gis-style record's first and last lines have after their keys."""
    room = VALUE + len(label(""))
    return "I".ljust(room), f"{len(names):05}".ljust(room)


def polars_records(source: Path, out: str) -> None:
    """Gis-style records in zstd. Keys need a pass over one column; the rest streams, a column for each line."""
    rows = pl.scan_csv(source, infer_schema=False)
    account = pl.col("account")
    numbers = rows.select(account, key1=account.is_first_distinct().cum_sum()).select(
        pl.col("key1").first().over(account), key2=pl.int_range(1, pl.len() + 1).over(account)
    )
    stem = pl.concat_str(pl.lit(ENTITY), pl.col("key1").cast(str).str.zfill(12), pl.col("key2").cast(str).str.zfill(5))
    stems = numbers.select(stem=stem).collect()

    names = header_of(source)
    first, last = record_ends(names)
    lines = [pl.concat_str(pl.lit("RH"), "stem", pl.lit(first))]
    for name in names:
        value = pl.col(name).str.replace_all("-", "", literal=True) if TYPES.get(name) == "date" else pl.col(name)
        lines.append(pl.concat_str(pl.lit("RV"), "stem", pl.lit(label(name)), value.fill_null("").str.pad_end(VALUE)))
    lines.append(pl.concat_str(pl.lit("RT"), "stem", pl.lit(last)))
    keyed = pl.concat([stems.lazy(), rows], how="horizontal_extend")
    keyed.select(line.alias(str(n)) for n, line in enumerate(lines)).sink_csv(
        out, separator="\n", include_header=False, quote_style="never", compression="zstd", compression_level=1
    )


def polars_postgres(source: Path, out: str) -> None:
    """COPY's text format in zstd. The generated values need no escapes, so none are looked for."""
    pl.scan_csv(source, infer_schema=False).sink_csv(
        out,
        include_header=False,
        separator="\t",
        null_value="\\N",
        quote_style="never",
        compression="zstd",
        compression_level=1,
    )


def polars_csv(source: Path, out: str) -> None:
    pl.scan_csv(source, infer_schema=False).sink_csv(out, compression="zstd", compression_level=1)


def read_csv(source: Path | str, options: str = "") -> str:
    return f"read_csv('{source}', header = true, delim = ',', quote = '\"', all_varchar = true{options})"


def run_sql(sql: str, database: str = ":memory:") -> None:
    with duckdb.connect(database) as connection:
        connection.execute("set enable_progress_bar = false")
        connection.execute(sql)


# The keys of the table `source`, numbered in the order of its rows.
NUMBERED = """
    with accounts as (
        select account, row_number() over (order by min(rowid)) as key1 from source group by account)
    select source.rowid as place, account, image, key1,
           row_number() over (partition by key1 order by source.rowid) as key2
    from source join accounts using (account)
"""


def duckdb_records(source: Path, out: str) -> None:
    """Gis-style records in zstd. printf pads faster than rpad or repeat."""
    names = header_of(source)
    first, last = record_ends(names)
    values = {name: f"replace({name}, '-', '')" if TYPES.get(name) == "date" else name for name in names}
    lines = [f"'RH{ENTITY}', keys, '{first}'"]
    lines += [
        f"'RV{ENTITY}', keys, '{label(name)}', printf('%-{VALUE}s', coalesce({values[name]}, ''))" for name in names
    ]
    lines += [f"'RT{ENTITY}', keys, '{last}'"]
    run_sql(f"""
        create table source as from {read_csv(source)};
        create table keys as select printf('%012d%05d', key1, key2) as keys from ({NUMBERED}) order by place;
        create table keyed as from source positional join keys;
        copy (select concat({", chr(10), ".join(lines)}) from keyed)
        to '{out}' (header false, quote '', escape '', compression zstd)""")


def duckdb_keys(source: Path, database: str, out: str) -> None:
    """Numbers two levels of new keys, keeps them in the database, and writes them in no order."""
    sql = f"""
        create temporary table source as from {read_csv(source)};
        create table keys as select * exclude (place) from ({NUMBERED});
        copy (select key1, key2 from keys) to '{out}' (header true)"""
    run_sql(sql, database)


def hashed(source: Path) -> str:
    return f"select *, hash({', '.join(header_of(source))}) as fingerprint from {read_csv(source)}"


def duckdb_baseline(source: Path, database: str) -> None:
    run_sql(f"create table baseline as select account, image, fingerprint from ({hashed(source)})", database)


def duckdb_changes(source: Path, database: str, out: str) -> None:
    """Writes the rows that differ from the baseline, which it does not bring up to date."""
    sql = f"""
        copy (select case when was.fingerprint is null then 'I' when now.fingerprint is null then 'D' else 'U' end
                     as operation, account, image, now.* exclude (account, image, fingerprint)
              from ({hashed(source)}) as now full join baseline as was using (account, image)
              where now.fingerprint is distinct from was.fingerprint) to '{out}' (header true)"""
    run_sql(sql, database)


def duckdb_csv(source: Path, encoding: str, out: str) -> None:
    run_sql(f"copy (from {read_csv(source, f", encoding = '{encoding}'")}) to '{out}' (header true)")
