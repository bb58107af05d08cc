"""Write the samples of this folder, and their rows as pigpipe prints them. It needs pyarrow."""

import datetime as dt
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

SCHEMA = pa.schema(
    [
        pa.field("id", pa.int64(), nullable=False),
        ("flag", pa.bool_()),
        ("real", pa.float32()),
        ("text", pa.string()),
        ("price", pa.decimal128(20, 2)),
        ("day", pa.date32()),
        ("lists", pa.list_(pa.list_(pa.int32()))),
        ("points", pa.map_(pa.string(), pa.struct([("x", pa.int32()), ("y", pa.string())]))),
    ]
)


def row(i):
    values = [i * i - 50, i % 3 == 0, i / 4, f"name{i % 7}", Decimal(i * 333 - 2000).scaleb(-2)]
    values += [dt.date(1969, 12, 20) + dt.timedelta(i), [list(range(n)) for n in range(i % 4)]]
    values += [[(f"k{n}", {"x": n, "y": f"y{i}"}) for n in range(i % 3)]]
    return [None if at and (i + at) % 5 == 0 else value for at, value in enumerate(values)]


def text(x):
    if isinstance(x, dict):
        return f"({','.join(map(text, x.values()))})"
    if isinstance(x, list):
        return "{" + ",".join(f"({text(item)})" for item in x) + "}"
    return "" if x is None else str(x).lower()


def line(values):
    points = "" if values[-1] is None else "[" + ",".join(f"{key}#{text(point)}" for key, point in values[-1]) + "]"
    return f"({','.join([*map(text, values[:-1]), points])})\n"


ROWS = [row(i) for i in range(25)]
TABLE = pa.table(list(zip(*ROWS)), SCHEMA)
SMALL = {"data_page_size": 1, "write_batch_size": 6, "store_schema": False, "write_statistics": False}
ENCODINGS = {"id": "DELTA_BINARY_PACKED", "flag": "RLE", "real": "BYTE_STREAM_SPLIT", "text": "DELTA_BYTE_ARRAY"}
ENCODINGS |= {
    "price": "DELTA_BYTE_ARRAY",
    "day": "DELTA_BINARY_PACKED",
    "points.key_value.key": "DELTA_LENGTH_BYTE_ARRAY",
}

pq.write_table(TABLE, "dictionary.parquet", store_schema=False)
pq.write_table(TABLE, "plain.parquet", use_dictionary=False, compression="none", **SMALL)
pq.write_table(TABLE, "delta.parquet", use_dictionary=False, column_encoding=ENCODINGS, compression="none", **SMALL)
pq.write_table(TABLE, "v2.parquet", data_page_version="2.0", compression="zstd", **SMALL)
codecs = {"id": "gzip", "text": "brotli", "price": "lz4"}
pq.write_table(TABLE, "codecs.parquet", compression=codecs, write_page_checksum=True, **SMALL)
with open("rows.txt", "w") as out:
    out.writelines(map(line, ROWS))
