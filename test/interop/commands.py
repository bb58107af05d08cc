"""Runs the commands of bin/ for the tests of Avro, Arrow and xlsx."""

from __future__ import annotations

import decimal
import json
import os
import subprocess
from pathlib import Path
from typing import Any

BIN = Path(__file__).resolve().parents[2] / "bin"


def attempt(command: str, *args: object, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    argv = [str(BIN / command), *map(str, args)]
    return subprocess.run(argv, input=stdin, capture_output=True, env={**os.environ, "TZ": "UTC"}, check=False)


def run(command: str, *args: object, stdin: bytes = b"") -> bytes:
    done = attempt(command, *args, stdin=stdin)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def refusal(command: str, *args: object, stdin: bytes = b"") -> str:
    done = attempt(command, *args, stdin=stdin)
    assert done.returncode != 0
    assert done.stderr.count(b"\n") == 1, done.stderr.decode()
    return done.stderr.decode()


def rows(*args: object, stdin: bytes = b"") -> list[Any]:
    """Returns what pigload reads, with exact fractions."""
    lines = run("pigload", "--to", "jsonl", *args, stdin=stdin).splitlines()
    return [json.loads(line, parse_float=decimal.Decimal) for line in lines]
