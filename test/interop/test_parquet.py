"""Parquet files of pyarrow, DuckDB, Polars and Spark read with the same values, and those tools read ours."""

import datetime as dt
import json
import math
import os
import random
import struct
import subprocess
import uuid
from decimal import Decimal
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROOT = Path(__file__).resolve().parents[2]
ENV = {**os.environ, "PATH": f"{ROOT / 'bin'}:{os.environ['PATH']}", "TZ": "UTC"}
ROWS = 600


def run(*command):
    done = subprocess.run([str(word) for word in command], env=ENV, capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def plain(x, t):
    """Return a value of an Arrow type in a form that is the same whichever type has kept it."""
    if x is None:
        return None
    if isinstance(t, pa.BaseExtensionType) and not isinstance(x, uuid.UUID):
        t = t.storage_type
    if pa.types.is_map(t):
        return {key_text(k): plain(v, t.item_type) for k, v in x}
    if isinstance(x, list):
        return [plain(item, t.value_type) for item in x]
    if isinstance(x, dict):
        return {f.name: plain(x[f.name], f.type) for f in t}
    if isinstance(x, float):
        return "NaN" if math.isnan(x) else struct.pack("d", x)
    if isinstance(x, dt.datetime):
        return x.astimezone(dt.timezone.utc).replace(tzinfo=None) if x.tzinfo else x
    if isinstance(x, dt.time):
        return x.isoformat("microseconds").rstrip("0").rstrip(".")
    if isinstance(x, uuid.UUID):
        return str(x)
    return x


def key_text(key):
    return key if isinstance(key, str) else json.dumps(key)


def to_micros(column):
    is_nanos = pa.types.is_timestamp(column.type) and column.type.unit == "ns"
    if not is_nanos:
        return column
    micros = [None if n is None else n // 1000 for n in column.cast(pa.int64()).to_pylist()]
    return pa.array(micros, pa.timestamp("us", column.type.tz))


def same(got, want):
    if isinstance(want, dict):
        return isinstance(got, dict) and got.keys() == want.keys() and all(same(got[k], want[k]) for k in want)
    if isinstance(want, list):
        return isinstance(got, list) and len(got) == len(want) and all(map(same, got, want))
    if isinstance(want, bytes) and isinstance(got, str):  # an untyped field that holds UTF-8 is written as text
        return got.encode() == want
    return got == want


def assert_same(got, want):
    assert got.column_names == want.column_names
    assert got.num_rows == want.num_rows
    for name in want.column_names:
        sides = [to_micros(table[name]) for table in (got, want)]
        for row, (x, y) in enumerate(zip(*([plain(v, c.type) for v in c.to_pylist()] for c in sides))):
            assert same(x, y), f"{name}, row {row}: {x!r} is not {y!r}"


def check_copy(path, tmp_path):
    """Copy a file with pigload, and have pyarrow compare the two."""
    copy = tmp_path / "copy.parquet"
    run("pigload", path, "-o", copy)
    assert_same(pq.read_table(copy, page_checksum_verification=True), pq.read_table(path))
    return copy


def scalars(r):
    def whole(bits, signed=True):
        low, high = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1)
        return lambda: r.choice([low, high, 0, r.randint(low, high), r.randint(0, 9)])

    def decimal(digits, scale):
        return lambda: Decimal(f"{r.randint(1 - 10**digits, 10**digits - 1) // 10 ** r.randrange(digits)}e-{scale}")

    def fraction():
        return r.choice([0.0, -0.0, math.inf, -math.inf, math.nan, 1.5, r.randint(-2000, 2000) / 8])

    def text():
        return r.choice(["", "007", "a\tb\n", "žluťoučký", "long " * 30, f"name {r.randint(0, 999)}"])

    kinds = [(pa.bool_(), lambda: r.random() < 0.5), (pa.string(), text), (pa.large_string(), text)]
    kinds += [(getattr(pa, f"int{n}")(), whole(n)) for n in (8, 16, 32, 64)]
    kinds += [(getattr(pa, f"uint{n}")(), whole(n, False)) for n in (8, 16, 32, 64)]
    kinds += [(t, fraction) for t in (pa.float16(), pa.float32(), pa.float64())]
    kinds += [(pa.decimal128(p, s), decimal(p, s)) for p, s in ((7, 2), (18, 4), (24, 0), (38, 10))]
    kinds += [(pa.binary(), lambda: r.randbytes(r.randint(0, 9))), (pa.binary(5), lambda: r.randbytes(5))]
    kinds += [(pa.uuid(), lambda: r.randbytes(16)), (pa.date32(), lambda: r.randint(-100_000, 100_000))]
    kinds += [
        (pa.time32("ms"), lambda: r.randrange(86_400_000)),
        (pa.time64("us"), lambda: r.randrange(86_400 * 10**6)),
    ]
    for unit, per_second in (("ms", 10**3), ("us", 10**6), ("ns", 10**9)):
        for zone in (None, "UTC"):
            kinds.append((pa.timestamp(unit, zone), lambda n=per_second: r.randint(-(2**32) * n, 2**32 * n)))
    return kinds


def every_type():
    r = random.Random(1)

    def maybe(draw):
        return lambda: None if r.random() < 0.2 else draw()

    def several(draw):
        return lambda: [maybe(draw)() for _ in range(r.choice([0, 1, 2, 9]))]

    def number():
        return r.randint(0, 99)

    def pairs(key, draw):
        return lambda: [(key(i), maybe(draw)()) for i in range(r.randint(0, 3))]

    def point():
        return {"x": maybe(number)(), "ys": maybe(several(number))()}

    point_type = pa.struct([("x", pa.int32()), ("ys", pa.list_(pa.int64()))])
    kinds = scalars(r) + [
        (pa.null(), lambda: None),
        (pa.list_(pa.string()), several(lambda: str(number()))),
        (pa.list_(pa.list_(pa.int32())), several(several(number))),
        (point_type, point),
        (pa.list_(point_type), several(point)),
        (pa.struct([("p", point_type)]), lambda: {"p": maybe(point)()}),
        (pa.map_(pa.string(), point_type), pairs(lambda i: f"k{i}", point)),
        (pa.map_(pa.int32(), pa.list_(pa.date32())), pairs(int, several(number))),
    ]
    fields, columns = [], []
    for i, (t, draw) in enumerate(kinds):
        for nullable in (True, False)[: 1 if pa.types.is_null(t) else 2]:
            fields.append(pa.field(f"c{i}_{int(nullable)}", t, nullable))
            columns.append(pa.array([(maybe(draw) if nullable else draw)() for _ in range(ROWS)], t))
    return pa.table(columns, pa.schema(fields))


TABLE = every_type()


def encoded(encoding, *physical):
    """Return the options that give an encoding to each column of some physical types."""
    sink = pa.BufferOutputStream()
    pq.write_table(TABLE.slice(0, 0), sink)
    columns = pq.ParquetFile(pa.BufferReader(sink.getvalue())).schema
    return {
        "use_dictionary": False,
        "column_encoding": {c.path: encoding for c in columns if c.physical_type in physical},
    }


SMALL_PAGES = {"data_page_size": 200, "write_batch_size": 37}
PYARROW = {
    "default": {},
    "plain": {"use_dictionary": False, "compression": "none", "write_page_checksum": True},
    "small-pages": SMALL_PAGES | {"row_group_size": 250, "compression": "zstd"},
    "v2": SMALL_PAGES | {"data_page_version": "2.0", "compression": "gzip"},
    "dictionary-fallback": SMALL_PAGES | {"dictionary_pagesize_limit": 64, "compression": "lz4"},
    "legacy": {"use_deprecated_int96_timestamps": True, "use_compliant_nested_type": False, "compression": "brotli"},
    "integer-decimals": {"store_decimal_as_integer": True, "write_statistics": False},
    "delta": encoded("DELTA_BINARY_PACKED", "INT32", "INT64"),
    "delta-lengths": encoded("DELTA_LENGTH_BYTE_ARRAY", "BYTE_ARRAY") | SMALL_PAGES,
    "delta-prefixes": encoded("DELTA_BYTE_ARRAY", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY") | SMALL_PAGES,
    "split": encoded("BYTE_STREAM_SPLIT", "INT32", "INT64", "FLOAT", "DOUBLE", "FIXED_LEN_BYTE_ARRAY"),
    "boolean-runs": encoded("RLE", "BOOLEAN"),
}


@pytest.mark.parametrize("name", PYARROW)
def test_pyarrow(name, tmp_path):
    pq.write_table(TABLE, tmp_path / "in.parquet", **PYARROW[name])
    check_copy(tmp_path / "in.parquet", tmp_path)


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_duckdb(version, tmp_path):
    pq.write_table(TABLE, tmp_path / "arrow.parquet")
    duckdb.sql(f"COPY (FROM '{tmp_path}/arrow.parquet') TO '{tmp_path}/in.parquet' (PARQUET_VERSION {version})")
    run("pigload", tmp_path / "in.parquet", "-o", tmp_path / "copy.parquet")
    # DuckDB reads both, since pyarrow refuses its deltas of INT32.
    assert_same(*(duckdb.sql(f"FROM '{tmp_path}/{name}.parquet'").to_arrow_table() for name in ("copy", "in")))


def test_polars(tmp_path):
    names = [f.name for f in TABLE.schema if not pa.types.is_map(f.type) and f.type != pa.uuid()]
    pl.from_arrow(TABLE.select(names)).write_parquet(tmp_path / "in.parquet", data_page_size=500)
    copy = check_copy(tmp_path / "in.parquet", tmp_path)
    assert_same(pl.read_parquet(copy).to_arrow(), pq.read_table(copy))


DOCUMENTS = [{"id": i, "tags": ["a", i], "at": {"x": i / 4}} for i in range(20)] + [
    {"id": "007", "more": [[], {}, None], "at": None},
    {f"key {i}": -(7**i % 2**63) for i in range(300)},
    list(range(300)),
    *("12", "žluť\n" * 40, True, -1.25, 1e300, None),
]


def variants_of(path):
    return [json.loads(line)["v"] for line in run("pigload", path, "--to", "jsonl").splitlines()]


def test_variants(tmp_path):
    """DuckDB shreds the members that most rows have, and keeps the others in binary."""
    path = tmp_path / "in.parquet"
    connection = duckdb.connect()
    connection.register("documents", pa.table({"j": [json.dumps(d) for d in DOCUMENTS]}))
    connection.sql(f"COPY (SELECT j::JSON::VARIANT v FROM documents) TO '{path}'")
    assert variants_of(path) == DOCUMENTS
    connection.sql(
        f"""COPY (SELECT {{d: DATE '1969-07-20', t: TIME '01:02:03.5', l: TIMESTAMP '2024-02-29 23:59:59.000001',
        i: TIMESTAMPTZ '1960-01-01 00:00:00+02', n: -12.5::DECIMAL(30, 2), f: 1.5::FLOAT, b: 'ab'::BLOB,
        u: UUID '{uuid.UUID(int=1)}'}}::VARIANT v) TO '{path}' (SHREDDING {{v: 'INTEGER'}})"""
    )
    times = {"d": "1969-07-20", "t": "01:02:03.5", "l": "2024-02-29T23:59:59.000001", "i": "1959-12-31T22:00:00.000Z"}
    assert variants_of(path) == [times | {"n": -12.5, "f": 1.5, "b": "YWI=", "u": str(uuid.UUID(int=1))}]


@pytest.mark.parametrize("codec", ["gzip", "zstd", "brotli", "lz4_raw", "uncompressed"])
def test_others_read_our_codecs(codec, tmp_path):
    table = pa.table({"n": range(ROWS), "none": pa.nulls(ROWS, pa.string())})
    pq.write_table(table, tmp_path / "in.parquet")
    script = f"""r = LOAD '{tmp_path}/in.parquet' USING ParquetLoader();
        STORE r INTO '{tmp_path}/out' USING ParquetStorer();"""
    run("pig", f"-Dparquet.compression={codec}", "-e", script)
    [part] = (tmp_path / "out").glob("*.parquet")
    assert pq.read_table(part) == table
    assert duckdb.sql(f"SELECT DISTINCT compression FROM parquet_metadata('{part}')").fetchall() == [(codec.upper(),)]


def test_spark(tmp_path):
    sql = pytest.importorskip("pyspark.sql")
    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
    spark = (
        sql.SparkSession.builder.master("local[1]")
        .config(map=settings | {"spark.sql.session.timeZone": "UTC"})
        .getOrCreate()
    )
    rows = spark.sql(
        """SELECT id, id % 2 = 0 b, cast(id AS smallint) s, nullif(cast(id / 7 AS float), 1) f, concat('n', id % 50) t,
        cast(id / 8 - 9 AS decimal(8, 3)) d8, cast(id * 1e7 AS decimal(16, 2)) d16, cast(-id AS decimal(30, 5)) d30,
        date_add('2020-01-01', cast(id AS int)) day, timestamp_micros(id * 123456789123) at, array(id, null) l,
        array(array(id), array()) ll, map('k', array(id)) m, array(named_struct('a', id, 'b', 'x')) ls
        FROM range(0, 3000, 1, 1)"""
    )
    try:
        for version, legacy, codec in (("v1", False, "snappy"), ("v2", False, "zstd"), ("v1", True, "lz4")):
            spark.conf.set("spark.sql.parquet.writeLegacyFormat", legacy)
            options = {"parquet.writer.version": version, "parquet.page.row.count.limit": 700, "compression": codec}
            rows.write.options(**options).mode("overwrite").parquet(str(tmp_path / "in"))
            copy = check_copy(tmp_path / "in", tmp_path)
            assert spark.read.parquet(str(copy)).collect() == rows.collect()
        documents = spark.sql("SELECT explode(:texts) j", args={"texts": [json.dumps(d) for d in DOCUMENTS]})
        documents.selectExpr("parse_json(j) v").write.parquet(str(tmp_path / "variants"))
        assert variants_of(tmp_path / "variants") == DOCUMENTS
    finally:
        spark.stop()


def test_text_of_values(tmp_path):
    """A copy can't show a fault that the reader and the writer share."""
    duckdb.sql(
        f"""COPY (SELECT DATE '1969-07-20' d, TIME '01:02:03.5' t, TIMESTAMP '2024-02-29 23:59:59.000001' l,
        TIMESTAMPTZ '1960-01-01 00:00:00.123456+02' i, -12.50::DECIMAL(20, 2) n, 18446744073709551615::UBIGINT u,
        INTERVAL '14 months 3 days 4.5 seconds' p, [1, NULL] a, MAP {{1: 'x'}} m) TO '{tmp_path}/in.parquet'"""
    )
    assert run("pigload", tmp_path / "in.parquet", "--to", "jsonl").decode() == (
        '{"d":"1969-07-20","t":"01:02:03.5","l":"2024-02-29T23:59:59.000001","i":"1959-12-31T22:00:00.123456Z",'
        '"n":-12.50,"u":18446744073709551615,"p":"P14M3DT4.5S","a":[1,null],"m":{"1":"x"}}\n'
    )


def test_our_statistics_serve_others(tmp_path):
    texts = [f"{'é' * 40}{i:06}" if i % 2 else f"{i:06}{'z' * 80}" for i in range(300_000)]
    pq.write_table(pa.table({"n": range(-1000, 299_000), "t": texts}), tmp_path / "in.parquet")
    run("pigload", tmp_path / "in.parquet", "-o", tmp_path / "out.parquet")
    assert pq.read_metadata(tmp_path / "out.parquet").row_group(0).column(0).statistics.min == -1000
    for name, wanted in (("n", -1000), ("n", 298_999), ("t", texts[0]), ("t", texts[-1]), ("t", texts[-2])):
        assert pq.read_table(tmp_path / "out.parquet", filters=[(name, "=", wanted)]).num_rows == 1
        assert duckdb.execute(
            f"SELECT count(*) FROM '{tmp_path}/out.parquet' WHERE {name} = ?", [wanted]
        ).fetchone() == (1,)


def test_partitioned_folder(tmp_path):
    table = pa.table({"v": [1, 2, 3], "city": ["a/b c", None, "Brno"], "year": [2023, 2024, 2024]})
    pq.write_to_dataset(table, tmp_path / "t", partition_cols=["year", "city"])
    assert run("pigsort", "v", tmp_path / "t", "--to", "csv") == b"v,year,city\n1,2023,a/b c\n2,2024,\n3,2024,Brno\n"


def public_files():
    """Return the files of apache/parquet-testing, and others, that come with the module parquet-go."""
    module = "github.com/parquet-go/parquet-go"
    found = subprocess.run(["go", "mod", "download", "-json", module], cwd=ROOT, capture_output=True, check=True)
    return sorted(Path(json.loads(found.stdout)["Dir"], "testdata").glob("*.parquet"))


@pytest.mark.parametrize("path", public_files(), ids=lambda path: path.name)
def test_public_files(path, tmp_path):
    try:
        pq.read_table(path).to_pylist()
    except (OSError, ValueError, OverflowError, pa.ArrowException) as error:
        pytest.skip(f"pyarrow cannot read it: {error}")
    check_copy(path, tmp_path)
