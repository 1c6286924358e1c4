"""Converts Parquet to JSON Lines, and a workbook to CSV, for the native reader.

The reader runs this file as a script, with the format as its argument and a seekable file as
standard input. It imports nothing from its package. Rows go to standard output, a line for each.
Standard error gets "note: ..." lines before any row, and then "done" or an error message.
"""

import importlib
import json
import re
import sys
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, BinaryIO

BATCH_CELL_COUNT = 500_000


def write_note(text: str) -> None:
    print("note:", text, file=sys.stderr, flush=True)


def dump_json(value: object) -> str:
    def format_other(other: object) -> str:
        return other.decode(errors="backslashreplace") if isinstance(other, bytes) else str(other)

    return json.dumps(value, ensure_ascii=False, default=format_other)


def join_strings(*parts: Any) -> Any:
    """Concatenate Arrow string arrays and Python strings, row by row."""
    import pyarrow as pa
    import pyarrow.compute as pc

    return pc.binary_join_element_wise(
        *(
            pa.scalar(part, pa.large_string()) if isinstance(part, str) else part
            for part in (*parts, "")
        )
    )


def format_json_values(column: Any) -> Any:
    """Each value of an Arrow array as JSON text, or null."""
    import pyarrow as pa
    import pyarrow.compute as pc

    types, text = pa.types, pa.large_string()
    if types.is_dictionary(column.type):
        return format_json_values(column.dictionary).take(column.indices)
    if types.is_duration(column.type):
        ticks_per_second = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[column.type.unit]
        ticks = column.cast(pa.int64()).cast(pa.float64(), safe=False)
        column = pc.divide(ticks, ticks_per_second)
    kind = column.type
    if types.is_floating(kind):
        column = column.cast(pa.float64())
        is_integer = pc.and_(pc.equal(pc.trunc(column), column), pc.less(pc.abs(column), 2.0**53))
        digits = pc.if_else(is_integer, column, 0.0).cast(pa.int64()).cast(text)
        numbers = pc.if_else(is_integer, digits, column.cast(text))
        return pc.if_else(pc.is_nan(column), pa.scalar(None, text), numbers)
    if types.is_integer(kind) or types.is_boolean(kind) or types.is_decimal(kind):
        return column.cast(text)
    if types.is_temporal(kind):
        has_zone = types.is_timestamp(kind) and kind.tz is not None
        cells = (column.cast(pa.timestamp(kind.unit)) if has_zone else column).cast(text)
        zeros = r"\.0+$" if has_zone else r" 00:00:00(\.0+)?$|\.0+$"
        cells = pc.replace_substring_regex(cells, zeros, "")
        return join_strings('"', cells, 'Z"' if has_zone else '"')
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        cells = column.cast(text)
        if not pc.any(pc.match_substring_regex(cells, r'["\\\x00-\x1f]')).as_py():
            return join_strings('"', cells, '"')
    return pa.array([dump_json(value) for value in column.to_pylist()], text)


def convert_parquet(source: BinaryIO) -> Iterator[bytes]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = pq.ParquetFile(source, buffer_size=1 << 16, pre_buffer=False)
    # pandas stores its index after the columns. A named one goes first, as in its CSV.
    index_names = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
    batch_size = min(8192, max(1, BATCH_CELL_COUNT // max(1, file.metadata.num_columns)))
    for batch in file.iter_batches(batch_size, use_threads=False):
        table = pa.Table.from_batches([batch])
        while any(pa.types.is_struct(field.type) for field in table.schema):
            table = table.flatten()
        columns = zip(table.column_names, table.columns, strict=True)
        parts: list[Any] = []
        for name, column in sorted(columns, key=lambda pair: pair[0] not in index_names):
            if not re.fullmatch(r"__index_level_\d+__", name):
                values = format_json_values(column.combine_chunks()).fill_null("null")
                parts += [("," if parts else "{") + dump_json(name) + ":", values]
        if parts:
            yield "".join(join_strings(*parts, "}\n").to_pylist()).encode()


def format_csv_cell(value: object) -> str:
    """Quote all but numbers. A vertical tab stands for a line break, so that a row is a line."""
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else repr(value)
    if type(value) is int or value == "":
        return str(value)
    return '"' + re.sub(r"\r\n?|\n", "\v", str(value)).replace('"', '""') + '"'


def select_sheet(workbook: Any) -> Any:
    """The first visible sheet with two rows and two columns, or else the first with any cell."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    names = [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]
    selected = None
    for name in names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if min(sheet.height, sheet.width) >= 2:
            selected = sheet
            break
        if selected is None and sheet.height > 0:
            selected = sheet
    if selected is None:
        sys.exit("the workbook has no visible sheet with any cell")
    if others := [name for name in names if name != selected.name]:
        write_note(f"the sheet {selected.name!r} was read, and not {', '.join(map(repr, others))}")
    return selected


def convert_workbook(source: BinaryIO) -> Iterator[bytes]:
    from python_calamine import CalamineWorkbook

    sheet = select_sheet(CalamineWorkbook.from_filelike(source))
    column_count = sheet.end[1] + 1
    for row in sheet.iter_rows():
        margin = "," * (column_count - len(row))
        yield (margin + ",".join(map(format_csv_cell, row)) + "\n").encode()


def main(extra: str) -> None:
    library, convert, description = {
        "parquet": ("pyarrow", convert_parquet, "a Parquet file"),
        "xlsx": ("python_calamine", convert_workbook, "a workbook (extract any other zip archive)"),
    }[extra]
    try:
        importlib.import_module(library)
    except ImportError as error:
        sys.exit(f"{error}; to read {extra} files, run: pip install 'rosenblatt[{extra}]'")
    try:
        with open(sys.stdout.fileno(), "wb", closefd=False) as output:
            output.writelines(convert(sys.stdin.buffer))
    except Exception as error:
        sys.exit(f"cannot be read as {description}: {' '.join(str(error).split())}")
    print("done", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1])
