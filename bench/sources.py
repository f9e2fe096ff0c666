"""The same rows in the forms that sources come in, and drafting a job from them."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from frame import LOADSMITH, Bench, Figure, Job, Timing, case, output_of, quantity, require, require_same_bytes, within


def copy(bench: Bench, folder: str, source: Path, options: Mapping[str, object]) -> tuple[Job, Timing]:
    """To plain CSV, so that reading is as large a share of the time as it can be."""
    entity = {"name": "CLAIM", "source": {"path": source, **options}}
    job = bench.job(entity, folder=folder, layout="csv", compression="none")
    return job, bench.time_run(job)


@case(rows=1_000_000)
def source_forms(bench: Bench) -> Iterator[Figure]:
    """Quoted, padded, recoded and archived sources, against the same rows in plain CSV."""
    clean = bench.generate("claims", "accents")
    plain = shlex.quote(str(clean))
    # An empty value stays bare, since in quotes it would be empty text and not NULL.
    quoted = f"""sed 's/,""/,/g' {shlex.quote(str(bench.generate("claims", "accents", "quoted")))}"""
    counted = {"control": {"trailer": {"marker": "T", "count": 2}}}
    forms: list[tuple[str, str, Mapping[str, object], float | None]] = [
        ("every value quoted", quoted, {}, 1.3),
        ("CRLF", f"sed 's/$/\\r/' {plain}", {}, 1.3),
        ("a control trailer", f"cat {plain}; echo T,{bench.rows}", counted, 1.3),
        ("spaces around every delimiter", quoted + """ | sed 's/","/" , "/g'""", {}, None),
        ("windows-1252", f"iconv -f UTF-8 -t windows-1252 {plain}", {"encoding": "windows-1252"}, None),
        ("EBCDIC", f"iconv -f UTF-8 -t IBM037 {plain}", {"encoding": "IBM037"}, None),
        ("tar.gz", f"tar -c -C {shlex.quote(str(clean.parent))} {shlex.quote(clean.name)} | gzip -1", {}, None),
    ]
    reference, reference_time = copy(bench, "reference", clean, {})
    for form, making, options, at_most in forms:
        output_of(f"{{ {making}; }} > form")
        job, time = copy(bench, "job", Path("form").resolve(), options)
        require_same_bytes(job.expanded(), reference.expanded())
        yield within(form, time, "plain", reference_time, at_most)


@case(rows=1_000_000)
def init(bench: Bench) -> Iterator[Figure]:
    """Drafting a job, which reads every row and proves a key."""
    source = bench.generate("claims")
    time = bench.time([LOADSMITH, "init", source])
    draft = output_of(shlex.join([str(LOADSMITH), "init", str(source)]))
    require("- {from: account}\n      - {from: image}\n" in draft, "the draft has another key")
    yield quantity("init", source.stat().st_size / time.seconds / 1e6, "MB/s")
