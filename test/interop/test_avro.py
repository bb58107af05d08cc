"""Avro container files, against fastavro and Polars."""

from __future__ import annotations

import datetime as dt
import io
import uuid
from decimal import Decimal as D
from pathlib import Path
from typing import Any

import fastavro
import polars as pl
import pytest
from commands import refusal, rows, run

AT = dt.datetime(2024, 3, 4, 12, 0, 1, 250000)
UTC = AT.replace(tzinfo=dt.UTC)


def record(name: str, /, **fields: Any) -> dict[str, Any]:
    return {"type": "record", "name": name, "fields": [{"name": n, "type": t} for n, t in fields.items()]}


def logical(base: str, name: str, /, **more: Any) -> dict[str, Any]:
    return {"type": base, "logicalType": name, **more}


# A type, a value, and what it is as JSON.
CASES: list[tuple[Any, Any, Any]] = [
    ("null", None, None),
    ("boolean", True, True),
    ("int", -(2**31), -(2**31)),
    ("long", 2**63 - 1, 2**63 - 1),
    ("float", 0.1, D("0.1")),
    ("double", 0.1, D("0.1")),
    ("bytes", b"ab", "ab"),
    ("string", "é\t", "é\t"),
    ({"type": "enum", "name": "E", "symbols": ["A", "B"]}, "B", "B"),
    ({"type": "fixed", "name": "F", "size": 2}, b"ab", "ab"),
    ({"type": "array", "items": ["null", "E"]}, ["A", None], ["A", None]),
    ({"type": "map", "values": record("P", x="int")}, {"k": {"x": 1}}, {"k": {"x": 1}}),
    (["string", "null"], "s", "s"),
    (["null", "int", "string"], "5", "5"),
    (["int", "P"], {"x": 2}, {"x": 2}),
    (record("L", next=["null", "L"]), {"next": {"next": None}}, {"next": {"next": None}}),
    (logical("bytes", "decimal", precision=30, scale=2), D("-" + "9" * 25 + ".50"), D("-" + "9" * 25 + ".50")),
    (logical("fixed", "decimal", name="N", size=4, precision=5, scale=1), D("-1.5"), D("-1.5")),
    (logical("string", "uuid"), uuid.UUID(int=1), str(uuid.UUID(int=1))),
    (logical("int", "date"), dt.date(1969, 12, 31), "1969-12-31"),
    (logical("int", "time-millis"), AT.time(), "12:00:01.25"),
    (logical("long", "time-micros"), AT.time(), "12:00:01.25"),
    *[(logical("long", f"timestamp-{unit}"), UTC, "2024-03-04T12:00:01.250Z") for unit in ("millis", "micros")],
    *[(logical("long", f"local-timestamp-{unit}"), AT, "2024-03-04T12:00:01.25") for unit in ("millis", "micros")],
    (logical("fixed", "duration", name="T", size=12), b"\1\0\0\0\2\0\0\0\3\0\0\0", "P1M2DT0.003S"),
    (logical("long", "unknown"), 7, 7),
]


def encode(schema: Any, records: list[Any], **options: Any) -> bytes:
    sink = io.BytesIO()
    fastavro.writer(sink, schema, records, **options)
    return sink.getvalue()


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "zstandard", "bzip2", "xz", "lz4"])
def test_reads_every_type(tmp_path: Path, codec: str) -> None:
    types, stored, shown = ({f"f{i}": case[part] for i, case in enumerate(CASES)} for part in range(3))
    data = encode(record("All", n="long", **types), [{"n": n, **stored} for n in range(5000)], codec=codec)
    (tmp_path / "t.avro").write_bytes(data)
    assert rows(tmp_path / "t.avro") == [{"n": n, **shown} for n in range(5000)]
    assert run("pigload", stdin=data) == run("pigload", tmp_path / "t.avro")


def test_reads_a_folder_of_differing_schemas(tmp_path: Path) -> None:
    (tmp_path / "1.avro").write_bytes(encode(record("R", a="int", b="string"), [{"a": 1, "b": "x"}]))
    (tmp_path / "2.avro").write_bytes(encode(record("R", c="boolean", a="long"), [{"c": True, "a": 2**40}]))
    assert rows(tmp_path) == [{"a": 1, "b": "x", "c": None}, {"a": 2**40, "b": None, "c": True}]


@pytest.mark.parametrize("codec", ["uncompressed", "deflate", "snappy"])
def test_reads_polars(tmp_path: Path, codec: Any) -> None:
    want = [{"s": "a", "l": [1, 2], "t": {"k": True}}]
    pl.DataFrame(want).write_avro(tmp_path / "t.avro", compression=codec)
    assert rows(tmp_path / "t.avro") == want


def test_others_read_ours() -> None:
    line = (
        '{"a b":-1,"d":-1.28,"p":1.50,"id":-12345678901234567890,"code":"007","ok":true,"day":"1969-12-31",'
        '"at":"2024-03-04T12:00:01.25Z","local":"2024-03-04 12:00:01.25","l":[1,null],"o":{"x":[{"y":"é"}]}}\n'
    )
    want = {
        "a_b": -1,
        "d": -1.28,
        "p": D("1.50"),
        "id": -12345678901234567890,
        "code": "007",
        "ok": True,
        "day": dt.date(1969, 12, 31),
        "at": UTC,
        "local": AT,
        "l": [1, None],
        "o": {"x": [{"y": "é"}]},
    }
    data = run("pigload", "--to", "avro", stdin=line.encode() * 20_000)
    assert list(fastavro.reader(io.BytesIO(data))) == [want] * 20_000
    assert pl.read_avro(io.BytesIO(data)).tail(1).to_dicts() == [want]
    assert rows(stdin=data)[0]["a b"] == -1


@pytest.mark.parametrize("codec", ["deflate", "snappy", "zstandard", "bzip2", "xz"])
def test_fastavro_reads_avrostorage(tmp_path: Path, codec: str) -> None:
    (tmp_path / "in").write_text("1\t{(a)}\n")
    script = f"""
        SET mapred.output.compress true; SET avro.output.codec {codec};
        r = LOAD '{tmp_path}/in' AS (n:int, b:{{(s:chararray)}});
        STORE r INTO '{tmp_path}/out' USING AvroStorage();"""
    run("pig", "-x", "local", "-e", script)
    reader = fastavro.reader(io.BytesIO((tmp_path / "out/part-m-00000.avro").read_bytes()))
    assert (reader.codec, list(reader)) == (codec, [{"n": 1, "b": [{"s": "a"}]}])


@pytest.mark.parametrize("codec", ["deflate", "zstandard"])
def test_refuses_a_bomb(codec: str) -> None:
    data = encode("bytes", [b"\0" * (100 << 20)], codec=codec)
    assert "--memory" in refusal("pigload", "--from", "avro", "--memory", "32M", stdin=data)
