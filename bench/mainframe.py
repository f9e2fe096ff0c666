"""EBCDIC extracts, read by their copybook and written as plain CSV."""

import random
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from frame import Bench, Figure, case, quantity, require_same_bytes

# Records are drawn from this many, which is far more than a branch predictor can learn.
DISTINCT_RECORDS = 20_000


@dataclass(frozen=True)
class Text:
    size: int

    def picture(self) -> str:
        return f"X({self.size})"

    def value(self, rng: random.Random) -> tuple[bytes, str]:
        length = rng.randint(self.size // 4, self.size)
        text = "".join(rng.choices(string.ascii_uppercase + "    ", k=length)).strip()
        return text.ljust(self.size).encode("cp037"), text


@dataclass(frozen=True)
class Number:
    digits: int
    scale: int
    usage: str

    def picture(self) -> str:
        return f"S9({self.digits - self.scale}){f'V9({self.scale})' if self.scale else ''} {self.usage}"

    def value(self, rng: random.Random) -> tuple[bytes, str]:
        units = rng.randrange(10 ** rng.randint(1, self.digits)) * (-1 if rng.random() < 0.2 else 1)
        whole, fraction = divmod(abs(units), 10**self.scale)
        text = f"{'-' if units < 0 else ''}{whole}{f'.{fraction:0{self.scale}}' if self.scale else ''}"
        digits, sign = f"{abs(units):0{self.digits}}", "d" if units < 0 else "c"
        if self.usage == "COMP":
            return units.to_bytes(4, signed=True), text
        if self.usage == "COMP-3":
            return bytes.fromhex(digits + sign), text
        return bytes.fromhex("".join("f" + digit for digit in digits[:-1]) + sign + digits[-1]), text


type Field = Text | Number

CUSTOMER: list[Field] = [
    Number(9, 0, "DISPLAY"),
    *map(Text, [10, 30, 30, 40, 40, 30, 8, 20, 16, 60, 4, 26, 26, 120]),
    Number(8, 0, "DISPLAY"),
    Number(11, 2, "DISPLAY"),
    Number(9, 0, "COMP"),
]
LEDGER: list[Field] = [
    Text(12),
    Number(9, 0, "COMP"),
    *[Number(7, 0, "COMP-3"), Number(11, 2, "COMP-3"), Number(13, 2, "COMP-3"), Number(9, 4, "COMP-3")] * 8,
    Text(8),
]


def write_extract(bench: Bench, fields: Sequence[Field]) -> int:
    """Writes record.cpy, records.bin and the expected.csv that they mean. Returns the data's size."""
    rng = random.Random(bench.seed)
    names = [f"FIELD-{number}" for number in range(1, len(fields) + 1)]
    entries = [f"           05  {name} PIC {field.picture()}.\n" for name, field in zip(names, fields, strict=True)]
    Path("record.cpy").write_text("".join(["       01  REC.\n", *entries]))
    pool = []
    for _ in range(min(bench.rows, DISTINCT_RECORDS)):
        values = [field.value(rng) for field in fields]
        pool.append((b"".join(stored for stored, _ in values), ",".join(text for _, text in values) + "\n"))
    with Path("records.bin").open("wb") as records, Path("expected.csv").open("w") as expected:
        expected.write(",".join(names) + "\n")
        for record, line in rng.choices(pool, k=bench.rows):
            records.write(record)
            expected.write(line)
        return records.tell()


def decode(bench: Bench, work: str, fields: Sequence[Field], at_least: float) -> Figure:
    size = write_extract(bench, fields)
    source = {"path": "../records.bin", "copybook": "../record.cpy"}
    job = bench.job({"name": "REC", "source": source}, layout="csv", compression="none")
    timing = bench.time_run(job)
    require_same_bytes(job.expanded(), "cat expected.csv")
    return quantity(work, size / timing.seconds / 1e6, "MB/s", at_least=at_least)


@case(rows=2_000_000)
def mainframe(bench: Bench) -> Iterator[Figure]:
    """EBCDIC records to plain CSV, in megabytes read a second."""
    yield decode(bench, "EBCDIC to CSV, mostly text", CUSTOMER, at_least=1000)
    yield decode(bench, "EBCDIC to CSV, mostly packed", LEDGER, at_least=400)
