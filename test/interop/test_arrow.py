"""Arrow IPC, against pyarrow, Polars and DuckDB."""

from __future__ import annotations

import datetime as dt
import io
import uuid
from decimal import Decimal as D
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pytest
from commands import refusal, rows, run

LONG = "a text of more than twelve bytes é"
NOON = dt.datetime(2024, 3, 4, 12, 0, 1)
PAIR = pa.struct([("x", pa.int32()), ("y", pa.string())])

# A type, some values, and what they are as JSON where that differs.
CASES: list[tuple[Any, list[Any], list[Any] | None]] = [
    (pa.null(), [None], None),
    (pa.bool_(), [True, False], None),
    *[(getattr(pa, f"int{n}")(), [-(2 ** (n - 1)), 2 ** (n - 1) - 1], None) for n in (8, 16, 32, 64)],
    *[(getattr(pa, f"uint{n}")(), [0, 2**n - 1], None) for n in (8, 16, 32, 64)],
    *[(t, [1.5, -0.25], None) for t in (pa.float16(), pa.float32(), pa.float64())],
    *[(t, ["", "short", LONG], None) for t in (pa.string(), pa.large_string(), pa.string_view())],
    *[(t, [b"ab", LONG.encode()], ["ab", LONG]) for t in (pa.binary(), pa.large_binary(), pa.binary_view())],
    (pa.binary(2), [b"ab"], ["ab"]),
    *[(t(9, 2), [D("1.50"), D("-1234567.89")], None) for t in (pa.decimal32, pa.decimal64, pa.decimal128)],
    (pa.decimal256(70, 5), [D("-" + "9" * 60 + ".5")], None),
    *[(t, [dt.date(1969, 12, 31)], ["1969-12-31"]) for t in (pa.date32(), pa.date64())],
    *[(t, [NOON.time()], ["12:00:01"]) for t in (pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns"))],
    *[(pa.timestamp(unit), [NOON], ["2024-03-04T12:00:01"]) for unit in ("s", "ms", "us", "ns")],
    (pa.timestamp("us", "UTC"), [-1], ["1969-12-31T23:59:59.999999Z"]),
    (pa.timestamp("s", "+02:00"), [0], ["1970-01-01T02:00:00.000+02:00"]),
    (pa.duration("ms"), [1500], [D("1.5")]),
    (pa.month_day_nano_interval(), [(1, 2, 3_500_000_000)], ["P1M2DT3.5S"]),
    (pa.uuid(), [uuid.UUID(int=255).bytes], [str(uuid.UUID(int=255))]),
    *[(t(pa.int32()), [[1, None], []], None) for t in (pa.list_, pa.large_list, pa.list_view, pa.large_list_view)],
    (pa.list_(pa.int8(), 2), [[1, 2]], None),
    (pa.list_(pa.list_(pa.string())), [[["a"], []]], None),
    (PAIR, [{"x": 1, "y": None}], None),
    (pa.list_(PAIR), [[{"x": 1, "y": "a"}]], None),
    (pa.map_(pa.int32(), pa.string()), [[(1, "a"), (2, None)]], [{"1": "a", "2": None}]),
    (pa.dictionary(pa.uint8(), pa.string()), ["a", "b", "a"], None),
    (pa.list_(pa.dictionary(pa.int64(), pa.string())), [["a", "b", "a"]], None),
    (pa.run_end_encoded(pa.int16(), pa.string()), ["a", "a", "b"], None),
]


def encode(table: Any, form: str = "stream", **options: Any) -> bytes:
    sink = io.BytesIO()
    with getattr(pa.ipc, f"new_{form}")(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table)
    return sink.getvalue()


@pytest.mark.parametrize("form", ["file", "stream"])
@pytest.mark.parametrize("codec", [None, "lz4", "zstd"])
def test_reads_every_type(tmp_path: Path, form: str, codec: str | None) -> None:
    def column(values: list[Any]) -> list[Any]:
        return ([*values, None] * 5000)[:5000]

    table = pa.table({f"{i} {t}": pa.array(column(values), t) for i, (t, values, _) in enumerate(CASES)})
    data = encode(pa.concat_tables([table.slice(3), table]), form, compression=codec)
    (tmp_path / "t.arrow").write_bytes(data)
    got = rows(tmp_path / "t.arrow")
    for name, (_, values, shown) in zip(table.column_names, CASES, strict=True):
        want = column(shown or values)
        assert [row[name] for row in got] == want[3:] + want, name
    assert run("pigload", stdin=data) == run("pigload", tmp_path / "t.arrow")


@pytest.mark.parametrize("options", [{}, {"use_legacy_format": True, "metadata_version": pa.ipc.MetadataVersion.V4}])
def test_reads_unions(options: dict[str, Any]) -> None:
    codes, children = pa.array([0, 1], pa.int8()), [pa.array([5, 6]), pa.array(["7", "8"])]
    dense = pa.UnionArray.from_dense(codes, pa.array([1, 0], pa.int32()), children)
    table = pa.table({"s": pa.UnionArray.from_sparse(codes, children), "d": dense})
    assert rows("--from", "arrow", stdin=encode(table, **options)) == [{"s": 5, "d": 6}, {"s": "8", "d": "7"}]


@pytest.mark.parametrize("deltas", [True, False])
def test_reads_changing_dictionaries(deltas: bool) -> None:
    parts = [pa.array(words).dictionary_encode() for words in (["a"], ["a", "b"], ["c"])]
    data = encode(pa.table({"w": pa.chunked_array(parts)}), emit_dictionary_deltas=deltas)
    assert [row["w"] for row in rows(stdin=data + data)] == list("aabc") * 2


@pytest.mark.parametrize("how", ["write_ipc", "write_ipc_stream", "sink_ipc"])
@pytest.mark.parametrize("codec", ["uncompressed", "lz4", "zstd"])
def test_reads_polars(tmp_path: Path, how: str, codec: str) -> None:
    want = [{"s": LONG, "c": "a", "e": "y", "l": [LONG], "t": {"k": 1}, "big": -(2**100)}]
    types = {"c": pl.Categorical, "e": pl.Enum(["x", "y"]), "big": pl.Int128}
    frame = pl.DataFrame(want, schema_overrides=types)
    getattr(frame.lazy() if how == "sink_ipc" else frame, how)(tmp_path / "t.feather", compression=codec)
    assert rows(tmp_path / "t.feather") == want


def test_reads_duckdb() -> None:
    query = "SELECT 1.50 AS d, 2::HUGEINT AS h, MAP {'k': [1]} AS m, 'a'::ENUM('a') AS e, DATE '2024-03-04' AS t"
    data = encode(pa.table(duckdb.sql(query)))
    assert rows(stdin=data) == [{"d": D("1.50"), "h": 2, "m": {"k": [1]}, "e": "a", "t": "2024-03-04"}]


def test_others_read_ours(tmp_path: Path) -> None:
    line = (
        '{"n":-1,"f":0.1,"d":-1.50,"id":-12345678901234567890,"code":"007","ok":true,"day":"1969-12-31",'
        '"at":"2024-03-04T12:00:01Z","local":"2024-03-04 12:00:01","l":[1,null],"o":{"x":[{"y":"é"}]}}\n'
    )
    first = {
        "n": -1,
        "f": 0.1,
        "d": D("-1.50"),
        "id": -12345678901234567890,
        "code": "007",
        "ok": True,
        "day": dt.date(1969, 12, 31),
        "at": NOON.replace(tzinfo=dt.UTC),
        "local": NOON,
        "l": [1, None],
        "o": {"x": [{"y": "é"}]},
        "late": None,
    }
    want = [first] * 70_000 + [{**dict.fromkeys(first), "late": 1}]
    source = (line * 70_000 + '{"late":1}\n').encode()
    stream = run("pigload", "--to", "arrow", stdin=source)
    run("pigload", "-o", tmp_path / "t.arrow", stdin=source)
    ours = pa.ipc.open_stream(stream).read_all()
    ours.validate(full=True)
    assert ours.to_pylist() == want
    assert pa.ipc.open_file(tmp_path / "t.arrow").read_all() == ours
    assert pl.read_ipc(tmp_path / "t.arrow").equals(pl.read_ipc_stream(stream))
    assert pl.read_ipc_stream(stream).tail(2).to_dicts() == want[-2:]
    assert duckdb.from_arrow(ours).sum("d").fetchall() == [(D(-105000),)]


def test_round_trip_keeps_types() -> None:
    table = pa.table(
        {
            "i": pa.array([1, None], pa.int32()),
            "f": pa.array([0.1, None], pa.float32()),
            "b": [b"\xff", None],
            "m": pa.array([[("k", 1)], None], pa.map_(pa.string(), pa.int64())),
            "l": pa.array([[{"x": 1, "y": "a"}], None], pa.list_(PAIR)),
        }
    )
    assert pa.ipc.open_stream(run("pigload", "--to", "arrow", stdin=encode(table))).read_all() == table


def test_refuses_a_bomb() -> None:
    data = encode(pa.table({"z": [b"\0" * (100 << 20)]}), compression="zstd")
    assert "--memory" in refusal("pigload", "--from", "arrow", "--memory", "32M", stdin=data)
