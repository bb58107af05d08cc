"""Runs a user's functions for pigpipe, one request at a time.

Requests come on descriptor 3 and replies leave on 4, so whatever a function prints is
nowhere near the data. Each message is four bytes of length and a value in marshal's format.
"""

from __future__ import annotations

import sys

# A file such as decimal.py in the working folder must not stand in for the library's.
sys.path[:] = [folder for folder in sys.path if folder]

import _thread
import builtins
import fcntl
import marshal
import os
import signal
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from functools import partial
from itertools import repeat, starmap
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

REQUESTS, REPLIES, LIFELINE = 3, 4, 5
MARSHAL_VERSION = 2  # the last without back-references
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
MILLISECOND = timedelta(milliseconds=1)
SCALARS = frozenset({type(None), bool, int, float, str, bytes})
DECORATORS = ("outputSchema", "outputSchemaFunction", "schemaFunction")
CONSTANTS = SCALARS | {frozenset, range, date, datetime, timedelta, timezone, Decimal, ModuleType}
CONTAINERS = frozenset({list, dict, set})
CHANGING_METHODS = frozenset(
    [
        "add",
        "append",
        "clear",
        "difference_update",
        "discard",
        "extend",
        "insert",
        "intersection_update",
        "pop",
        "popitem",
        "remove",
        "reverse",
        "setdefault",
        "sort",
        "symmetric_difference_update",
        "update",
        "heappush",
        "heappop",
        "insort",
    ]
)

MIXING_METHODS = """
    __add__ __contains__ __eq__ __ge__ __getitem__ __gt__ __le__ __lt__ __mul__ __ne__ __rmul__ capitalize center count
    endswith expandtabs find index ljust lower lstrip partition removeprefix removesuffix replace rfind rindex rjust
    rpartition rsplit rstrip split splitlines startswith strip swapcase title translate upper zfill
"""


def as_text(raw: bytes) -> str:
    return str(raw, "utf-8", "surrogateescape")


def as_bytes(value: Any) -> Any:
    if isinstance(value, tuple):  # as in startswith(("a", "b"))
        return tuple(map(as_bytes, value))
    return value.encode(errors="surrogateescape") if isinstance(value, str) else value


class Untyped(bytes):
    """A bytearray. It mixes with strings, as it does in Pig's Python 2, where plain bytes would equal none."""

    __slots__ = ()

    def __hash__(self) -> int:
        return hash(as_text(self))

    def __str__(self) -> str:
        return as_text(self)

    def __format__(self, spec: str) -> str:
        return format(as_text(self), spec)

    def __radd__(self, before: Any) -> Untyped:
        return Untyped(b"".join((as_bytes(before), self)))


def as_untyped(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(as_untyped, value))
    return Untyped(value) if type(value) is bytes else value


def mix_with_strings(name: str) -> None:
    """Makes a method of Untyped take strings for bytes, and give Untyped for bytes."""
    method = getattr(bytes, name)

    def mixing(self: Untyped, *arguments: Any, **options: Any) -> Any:
        return as_untyped(method(self, *map(as_bytes, arguments), **options))

    setattr(Untyped, name, mixing)


class Field:
    """A field of the schema that a schema function is given."""

    def __init__(self, alias: str, kind: str, declared: str, inner: list[Any]) -> None:
        self.alias = alias or None
        self.type = kind
        self.schema = Schema(inner) if inner else None
        self._declared = declared

    def __str__(self) -> str:
        return f"{self.alias}:{self._declared}" if self.alias else self._declared


class Schema:
    """The arguments of a call, with the methods of Pig's class that schema functions use."""

    def __init__(self, fields: list[Any]) -> None:
        self.fields = list(starmap(Field, fields))

    def getFields(self) -> list[Field]:
        return self.fields

    def getField(self, position: int) -> Field:
        return self.fields[position]

    def size(self) -> int:
        return len(self.fields)

    def __str__(self) -> str:
        return ", ".join(map(str, self.fields))


def marker(attribute: str) -> Callable[[str], Callable[[Any], Any]]:
    """Returns a decorator that only notes its argument, so that calls cost nothing more."""

    def with_argument(argument: str) -> Callable[[Any], Any]:
        if not isinstance(argument, str):
            raise TypeError(f"@{attribute} takes a string, as in @{attribute}('n:int')")

        def mark(function: Any) -> Any:
            setattr(function, attribute, argument)
            return function

        return mark

    return with_argument


def start_logging() -> ModuleType:
    """Returns udf_logging: the logging module's names, and Pig's functions that set the level."""
    import logging  # slow to import, and seldom used

    udf_logging = ModuleType("udf_logging")
    vars(udf_logging).update({name: getattr(logging, name) for name in logging.__all__}, udf_log_level=logging.INFO)

    def set_level(level: int) -> None:
        vars(udf_logging)["udf_log_level"] = level
        logging.getLogger().setLevel(level)

    for name in ("error", "warn", "info", "debug"):
        vars(udf_logging)[f"set_log_level_{name}"] = partial(set_level, getattr(logging, name.upper()))
    return udf_logging


def write_user_exception(filename: str, stream_err_output: Any, num_lines_offset_trace: int = 0) -> None:
    """Writes the exception that is being handled. The parameters are Pig's."""
    stream_err_output.write(traceback.format_exc())


def provide_pig_util() -> None:
    def find(name: str) -> Any:
        if name not in ("udf_logging", "logging"):
            raise AttributeError(name)
        vars(pig_util).update(udf_logging=start_logging(), logging=sys.modules["logging"])
        return vars(pig_util)[name]

    pig_util = sys.modules["pig_util"] = ModuleType("pig_util")
    exported = [*DECORATORS, "logging", "udf_logging", "write_user_exception"]
    vars(pig_util).update(__getattr__=find, __all__=exported, write_user_exception=write_user_exception)
    for name in DECORATORS:
        vars(pig_util)[name] = vars(builtins)[name] = marker(name)


modules: dict[str, ModuleType] = {}
compiled: dict[str, CodeType] = {}


def load(path: str) -> dict[str, Any]:
    """Runs a file, once, and returns its names."""
    if path not in modules:
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
        sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
        # Scripts for Jython test for this name before they define stand-ins for the decorators.
        module = sys.modules["__lib__"] = ModuleType("__lib__")
        module.__file__ = path
        exec(code, vars(module))  # noqa: S102 - running this file is the job
        modules[path], compiled[path] = module, code
    return vars(modules[path])


def revive(value: Any) -> Any:
    """Builds the values that marshal has no spelling for. Each comes as (..., tag, parts)."""
    if type(value) is bytes:
        return Untyped(value)
    if isinstance(value, list):
        return list(map(revive, value))
    if isinstance(value, dict):
        return {revive(key): revive(item) for key, item in value.items()}
    if not isinstance(value, tuple):
        return value
    if not value or value[0] is not ...:
        return tuple(map(revive, value))
    if value[1] == "datetime":
        instant = EPOCH + timedelta(milliseconds=value[2], microseconds=value[4])
        return instant.astimezone(timezone(value[3] * MILLISECOND))
    if value[1] == "text":
        return as_text(value[2])
    return Decimal(value[2])


def plain(value: Any) -> Any:
    """Copies a result into what marshal can spell, before a later call can change it."""
    if type(value) in SCALARS:
        return value
    if type(value) is Untyped:
        return bytes(value)
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, list):
        return list(map(plain, value))
    if isinstance(value, Mapping):
        return {key if type(key) is str else str(key): plain(item) for key, item in value.items()}
    if isinstance(value, datetime):
        offset = value.utcoffset()
        clock = (value.replace(tzinfo=timezone.utc) - EPOCH) // MILLISECOND
        return (..., "datetime", clock, None if offset is None else offset // MILLISECOND, value.microsecond % 1000)
    if isinstance(value, date):
        return plain(datetime(value.year, value.month, value.day))
    if isinstance(value, Decimal):
        return (..., "decimal", str(value))
    return plain_lookalike(value)


def plain_lookalike(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return plain(value.tolist())
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, (int, float)):
        return int(value) if isinstance(value, int) else float(value)
    if isinstance(value, (bytes, bytearray)):
        return bytes(value)
    if isinstance(value, Iterable):
        return list(map(plain, value))
    raise TypeError(f"the result is a {type(value).__name__}, for which Pig has no type")


def inner_code(code: CodeType) -> Iterator[CodeType]:
    for item in code.co_consts:
        if isinstance(item, CodeType):
            yield item
            yield from inner_code(item)


def lasting_types(value: Any, path: str, seen: set[int]) -> Iterator[type]:
    """Yields the types of the changeable things that a global holds from one call to the next."""
    if id(value) in seen or type(value) in CONSTANTS or type(value).__module__ == "re":
        return
    seen.add(id(value))
    parts: Iterable[Any] = ()
    if isinstance(value, tuple):
        parts = value
    elif isinstance(value, FunctionType):
        if value.__code__.co_filename == path:
            cells = [cell.cell_contents for cell in value.__closure__ or () if "empty" not in repr(cell)]
            parts = [value.__defaults__, *(value.__kwdefaults__ or {}).values(), *cells]
    elif isinstance(value, type):
        if value.__module__ == "__lib__":
            parts = [
                item for name, item in vars(value).items() if not name.startswith("_") and not hasattr(item, "__get__")
            ]
    elif callable(value) and hasattr(value, "__wrapped__"):
        parts = [value.__wrapped__]
    elif callable(value) and hasattr(value, "__self__"):
        parts = [value.__self__]
    else:
        yield type(value)
    for part in parts:
        yield from lasting_types(part, path, seen)


def may_keep_state(path: str) -> bool:
    """Judges from a file's code and globals whether a call can affect a later one. A wrong yes costs only speed."""
    import dis  # only a listing needs it

    names = load(path)
    if "PIG_PARALLEL" in names:
        return not names["PIG_PARALLEL"]
    used: set[str] = set()
    steps: set[str] = set()
    for code in inner_code(compiled[path]):
        used.update(code.co_names)
        for step in dis.get_instructions(code):
            steps.add(step.opname)
            if step.opname == "STORE_DEREF" and step.argval in code.co_freevars:
                return True
            if step.opname.startswith("INPLACE_") or step.opname == "BINARY_OP" and step.argrepr.endswith("="):
                steps.add("INPLACE")
    if steps & {"STORE_GLOBAL", "STORE_ATTR"} or "seed" in compiled[path].co_names:
        return True
    seen: set[int] = set()
    held = [item for name, item in names.items() if name in used or isinstance(item, FunctionType)]
    lasting = {kind for item in held for kind in lasting_types(item, path, seen)}
    changes = steps & {"STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR", "INPLACE"} or used & CHANGING_METHODS
    # A plain container that no code changes is a lookup table. Any other object may change when it is only read.
    return bool(lasting - CONTAINERS or lasting and changes)


def list_functions(path: str) -> Iterator[Any]:
    keeps_state = may_keep_state(path)
    for name, item in list(load(path).items()):
        if name.startswith("__") or name in DECORATORS or item is write_user_exception or not callable(item):
            continue
        declared, chooser, chooses = (getattr(item, mark, None) for mark in DECORATORS)
        is_function = isinstance(getattr(item, "__wrapped__", item), FunctionType)
        if (is_function or declared or chooser) and not chooses:
            yield name, declared, chooser, keeps_state


def choose_schema(path: str, name: str, fields: list[Any]) -> Iterator[Any]:
    names = load(path)
    for item in names.values():
        if callable(item) and getattr(item, "schemaFunction", None) == name:
            names = {name: item, **names}
    if name not in names:
        raise NameError(f"there is no schema function named {name}")
    chosen = names[name](Schema(fields))
    if not isinstance(chosen, (str, Schema, Field)):
        raise TypeError(f"{name} must return a string, its argument or a field of that")
    yield str(chosen)


def call(path: str, name: str, rows: int, *columns: tuple[bool, list[Any]]) -> Iterator[Any]:
    function = load(path)[name]
    arguments = [map(revive, column) if tagged else column for tagged, column in columns]
    return map(plain, map(function, *arguments) if arguments else starmap(function, repeat((), rows)))


def explain(error: BaseException) -> str:
    """Returns the traceback without this file's part of it."""
    own = explain.__code__.co_filename
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename == own:
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


def answer(action: str, path: bytes, *details: Any) -> tuple[list[Any], str | None]:
    """Returns the results, and why they end early if they do."""
    actions: dict[str, Callable[..., Iterator[Any]]] = {
        "list": list_functions,
        "schema": choose_schema,
        "call": call,
    }
    results: list[Any] = []
    try:
        results.extend(actions[action](os.fsdecode(path), *details))
    except BaseException as error:  # noqa: BLE001 - sys.exit in a function is a failure too
        return results, explain(error)
    return results, None


def end_with_parent() -> None:
    """Ends this process and its children when the lifeline closes, even in the middle of a function."""
    group = os.getpgrp()

    def watch() -> None:
        os.read(LIFELINE, 1)
        os.killpg(group, signal.SIGKILL)

    _thread.start_new_thread(watch, ())
    # The thread can't run while C code holds the interpreter's lock. On Linux, SIGIO ends that too.
    fcntl.fcntl(LIFELINE, fcntl.F_SETOWN, -group)
    fcntl.fcntl(LIFELINE, fcntl.F_SETFL, os.O_ASYNC)


def leave_pipes() -> None:
    """Keeps a forked child that returns from a function from answering in its parent's place."""
    with open(os.devnull, "r+b") as nothing:
        for descriptor in (REQUESTS, REPLIES):
            os.dup2(nothing.fileno(), descriptor, inheritable=False)


def serve() -> None:
    for descriptor in (REQUESTS, REPLIES, LIFELINE):
        os.set_inheritable(descriptor, False)
    os.register_at_fork(after_in_child=leave_pipes)
    end_with_parent()
    # This process group is in the background, where using the terminal would suspend it for good.
    for suspension in (signal.SIGTTIN, signal.SIGTTOU):
        signal.signal(suspension, signal.SIG_IGN)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    cast(Any, sys.stdout).reconfigure(line_buffering=True, errors="backslashreplace")
    sys.dont_write_bytecode = True
    sys.path.append("")  # the working folder comes after the library, as in Pig
    for name in filter(vars(bytes).get, MIXING_METHODS.split()):
        mix_with_strings(name)
    provide_pig_util()
    with open(REQUESTS, "rb") as requests, open(REPLIES, "wb") as replies:
        while length := requests.read(4):
            request = marshal.loads(requests.read(int.from_bytes(length, "little")))
            reply = marshal.dumps(answer(*request), MARSHAL_VERSION)
            replies.write(len(reply).to_bytes(4, "little") + reply)
            replies.flush()


serve()
