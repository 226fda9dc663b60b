#!/usr/bin/env python3
"""Profile a CSV file in one streaming pass and print the result as JSON."""

from __future__ import annotations

import argparse
import csv
import json
import math
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date

MAX_DISTINCT = 10_000
MAX_RAGGED_EXAMPLES = 20
MAX_FIELD_CHARS = 16 * 1024 * 1024
MAX_SHOWN_CHARS = 80
NULL_LIKE = frozenset({"na", "n/a", "nan", "null", "none", "#n/a", "\\n"})
INTEGER = re.compile(r"[+-]?\d+", re.ASCII)
DECIMAL = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
LEADING_ZERO = re.compile(r"0\d+", re.ASCII)
ISO_DATE = re.compile(r"\d{4}-\d{2}-\d{2}", re.ASCII)


class ProfileError(Exception):
    """The input cannot be read as CSV."""


def classify(value: str) -> str:
    """Name the type of a trimmed, nonempty cell."""
    lowered = value.lower()
    if lowered in NULL_LIKE:
        return "null_like"
    if lowered in {"true", "false"}:
        return "boolean"
    if LEADING_ZERO.fullmatch(value):
        return "leading_zero"
    if DECIMAL.fullmatch(value) and math.isfinite(float(value)):
        return "integer" if INTEGER.fullmatch(value) else "decimal"
    if ISO_DATE.fullmatch(value):
        try:
            date.fromisoformat(value)
        except ValueError:
            return "invalid_date"
        return "date"
    return "text"


@dataclass
class Column:
    """Running statistics for one column."""

    name: str
    empty: int = 0
    padded: int = 0
    types: Counter[str] = field(default_factory=Counter)
    # Keyed by prefix and hash, so long cells are not kept in memory.
    values: Counter[tuple[str, int]] = field(default_factory=Counter)
    exact: bool = True
    numbers: int = 0
    low: float = math.inf
    high: float = -math.inf
    mean: float = 0.0
    first_date: str = ""
    last_date: str = ""

    def add(self, cell: str) -> None:
        value = cell.strip()
        if not value:
            self.empty += 1
            return
        self.padded += value != cell
        kind = classify(value)
        self.types[kind] += 1

        suffix = "..." if len(value) > MAX_SHOWN_CHARS else ""
        key = (value[:MAX_SHOWN_CHARS] + suffix, hash(value))
        if key in self.values or len(self.values) < MAX_DISTINCT:
            self.values[key] += 1
        else:
            self.exact = False

        if kind in {"integer", "decimal"}:
            number = float(value)
            self.numbers += 1
            self.low = min(self.low, number)
            self.high = max(self.high, number)
            # Dividing first avoids overflow between extremes of opposite sign.
            self.mean += number / self.numbers - self.mean / self.numbers
        elif kind == "date":
            self.first_date = min(self.first_date or value, value)
            self.last_date = max(self.last_date, value)

    def summary(self, rows: int) -> dict[str, object]:
        result: dict[str, object] = {
            "name": self.name,
            "types": dict(self.types.most_common()),
            "empty": self.empty,
            "absent": rows - self.empty - sum(self.types.values()),
            "padded": self.padded,
            "distinct": len(self.values),
            "distinct_is_exact": self.exact,
            "top_values": [
                {"value": shown, "count": count}
                for (shown, _), count in self.values.most_common(3)
            ],
        }
        if self.numbers:
            result["numbers"] = {"min": self.low, "max": self.high, "mean": self.mean}
        if self.first_date:
            result["dates"] = {"min": self.first_date, "max": self.last_date}
        return result


def read_rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the line it starts on; quoted cells may span lines."""
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    start = 1
    try:
        for row in reader:
            yield start, row
            start = reader.line_num + 1
    except csv.Error as error:
        raise ProfileError(
            f"malformed row starting on line {start}: {error}; "
            "check its quotes, --delimiter and --encoding"
        ) from error


def header_warnings(names: list[str]) -> list[str]:
    warnings = [
        f"column name {name!r} appears {count} times"
        for name, count in Counter(names).items()
        if name and count > 1
    ]
    for position, name in enumerate(names, start=1):
        if not name.strip():
            warnings.append(f"column {position} has no name")
    if len(names) == 1:
        warnings.append("only one column was found; check --delimiter")
    if any("\0" in name for name in names):
        warnings.append("the header has NUL characters; try --encoding utf-16-le")
    return warnings


def profile(lines: Iterable[str], delimiter: str) -> dict[str, object]:
    """Summarize CSV text whose first nonblank row is the header."""
    columns: list[Column] = []
    examples: list[dict[str, int]] = []
    rows = blank_lines = ragged = extra_cells = 0
    for line, row in read_rows(lines, delimiter):
        if not row:
            blank_lines += 1
            continue
        if not columns:
            columns = [Column(name) for name in row]
            continue
        rows += 1
        if len(row) != len(columns):
            ragged += 1
            extra_cells += max(0, len(row) - len(columns))
            if len(examples) < MAX_RAGGED_EXAMPLES:
                examples.append({"line": line, "cells": len(row)})
        for index, cell in enumerate(row[: len(columns)]):
            columns[index].add(cell)
    if not columns:
        raise ProfileError("the file is empty; expected a header row")
    return {
        "rows": rows,
        "column_count": len(columns),
        "blank_lines": blank_lines,
        "warnings": header_warnings([column.name for column in columns]),
        "ragged_rows": {"count": ragged, "extra_cells": extra_cells, "first": examples},
        "columns": [column.summary(rows) for column in columns],
    }


def parse_delimiter(text: str) -> str:
    if text in {"tab", "\\t"}:
        return "\t"
    if len(text) != 1 or text in '"\r\n':
        raise argparse.ArgumentTypeError(
            "expected 'tab' or one character other than a quote or line break"
        )
    return text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="CSV file with a header row")
    parser.add_argument(
        "--delimiter",
        type=parse_delimiter,
        default=",",
        help="one character, or 'tab' (default: comma)",
    )
    parser.add_argument(
        "--encoding", default="utf-8-sig", help="text encoding (default: %(default)s)"
    )
    args = parser.parse_args()
    csv.field_size_limit(MAX_FIELD_CHARS)
    try:
        with open(args.file, encoding=args.encoding, newline="") as lines:
            report = profile(lines, args.delimiter)
    except OSError as error:
        problem = error.strerror or str(error)
    except UnicodeError:
        problem = f"not valid {args.encoding}; set --encoding, e.g. cp1252 or utf-16"
    except LookupError:
        problem = f"unknown text encoding {args.encoding!r}"
    except ProfileError as error:
        problem = str(error)
    else:
        print(json.dumps(report, indent=2))
        return 0
    print(f"error: {args.file}: {problem}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
