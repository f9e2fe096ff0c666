"""The benchmark's frame. Each file in bench/ is an area, whose cases are found by themselves:

@case(rows=1_000_000)
def example(bench: Bench) -> Iterator[Figure]:
    '''One line for --list.'''
    source = bench.generate("claims")
    job = bench.job({"name": "CLAIM", "source": source}, layout="csv", compression="none")
    ours = bench.time_run(job)
    theirs = bench.time_peer(copy_in_polars, source, "peer.csv")
    require_same_bytes(job.expanded(), "cat peer.csv")
    yield faster("CSV to CSV", ours, "Polars", theirs, at_least=2)
"""

from frame.bench import GENERATOR, LOADSMITH, Bench, Job, case
from frame.figures import Figure, faster, note, peak_memory, quantity, within
from frame.processes import BenchError, Timing, output_of, require, require_same_bytes

__all__ = [
    "GENERATOR",
    "LOADSMITH",
    "Bench",
    "BenchError",
    "Figure",
    "Job",
    "Timing",
    "case",
    "faster",
    "note",
    "output_of",
    "peak_memory",
    "quantity",
    "require",
    "require_same_bytes",
    "within",
]
