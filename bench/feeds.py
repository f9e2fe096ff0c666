"""Mini-batches."""

import json
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from frame import Bench, Figure, case, output_of, quantity, require
from frame.claims import claim_entity

BATCHES = 1000
WARM_UP = 100
BATCH_ROWS = 1000


def resident_megabytes(process: subprocess.Popen[str]) -> float:
    found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) / 1000 if found else 0


def updates_of(source: Path, rows: int) -> tuple[str, list[str]]:
    """The header, and the keys of rows from all over the source."""
    with source.open() as lines:
        header = next(lines)
        spread = max(rows // BATCH_ROWS, 1)
        return header, [line.rsplit(",", 1)[0] for n, line in enumerate(lines) if n % spread == 0][:BATCH_ROWS]


@case(rows=10_000_000)
def watching(bench: Bench) -> Iterator[Figure]:
    """1,000 files of 1,000 updates each, dropped in turn into a watched folder."""
    source = bench.generate("narrow")
    job = bench.job(claim_entity(source))
    output_of(job.command("run"))
    header, keys = updates_of(source, bench.rows)
    Path("inbox").mkdir()
    seconds, memory = [], []
    command = job.command("run", "--watch", "inbox", "--batch-rows", str(len(keys)), "--json")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watcher:
        assert watcher.stdout and watcher.stderr
        require("Watching" in watcher.stderr.readline(), "the watcher did not start")
        try:
            for batch in range(BATCHES):
                Path("inbox/next.tmp").write_text(header + "".join(f"{key},V{batch}\n" for key in keys))
                start = time.perf_counter()
                Path("inbox/next.tmp").rename(f"inbox/{batch:04}.csv")
                manifest = watcher.stdout.readline()
                seconds.append(time.perf_counter() - start)
                require(manifest and json.loads(manifest)["entities"][0]["updated"] == len(keys), "a batch went wrong")
                memory.append(resident_megabytes(watcher))
        finally:
            watcher.terminate()
    yield quantity("from a file's arrival to its generation: median", 1000 * statistics.median(seconds), "ms")
    yield quantity("the same: 99th percentile", 1000 * sorted(seconds)[BATCHES * 99 // 100], "ms", at_most=200)
    growth = statistics.mean(memory[-WARM_UP:]) - statistics.mean(memory[WARM_UP : 2 * WARM_UP])
    yield quantity("memory gained from the second hundred batches to the last", max(growth, 0), "MB", at_most=1)
