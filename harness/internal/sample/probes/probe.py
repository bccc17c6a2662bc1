"""Runs a sample's units in order, and reports which line printed what."""

import ast
import builtins
import inspect
import json
import linecache
import os
import sys
import traceback
import types
from collections.abc import Iterator
from typing import Any, TextIO

SAMPLE = "<sample>"
real_print = builtins.print


def report(kind: str, lines: list[int], text: str = "", views: list[str] | None = None) -> None:
    record = json.dumps({"kind": kind, "lines": lines, "text": text, "views": views or []})
    os.write(1, f"~~rehearse~{record}".encode())


def callers() -> list[int]:
    return [line for frame, line in traceback.walk_stack(sys._getframe()) if frame.f_code.co_filename == SAMPLE]


def views_of(value: object) -> list[str]:
    if not isinstance(value, BaseException):
        return [repr(value)]
    kind = type(value)
    names = [f"{kind.__module__}.{kind.__qualname__}", kind.__name__]
    return [f"{names[0].removeprefix('builtins.')}: {value}", f"{names[1]}: {value}", str(value), *names]


class Reporter:
    """Stands in for a standard stream."""

    def __init__(self, kind: str, stream: TextIO) -> None:
        self.kind, self.stream = kind, stream

    def write(self, text: str) -> int:
        logged = sys._getframe(1).f_locals.get("record")  # a log's line may be stated without its prefix
        report(self.kind, callers(), text, [logged.getMessage()] if hasattr(logged, "getMessage") else [])
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def print_whole(*values: object, sep: str | None = " ", end: str | None = "\n", file: Any = None, flush: bool = False) -> None:
    stream = file or sys.stdout
    if not isinstance(stream, Reporter):
        return real_print(*values, sep=sep, end=end, file=file, flush=flush)
    text = (" " if sep is None else sep).join(map(str, values)) + ("\n" if end is None else end)
    report(stream.kind, callers(), text, views_of(values[0]) if len(values) == 1 else [])


class Hooks:
    """What the rewritten statements call."""

    @staticmethod
    def begin(line: int) -> int:
        report("begin", [line])
        return line

    @staticmethod
    def value(line: int, value: object) -> object:
        report("value", [line], repr(value), [value] if isinstance(value, str) else [])
        return value

    @staticmethod
    def raised(line: int) -> None:
        text, *views = views_of(sys.exc_info()[1])
        report("raised", [line], text, views)


def hook(name: str, *args: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name("_rehearse", ast.Load()), name, ast.Load()), list(args), [])


class Watcher(ast.NodeTransformer):
    """Has the statements that end on certain lines report their value, or survive an error."""

    def __init__(self, values: list[int], raises: dict[str, bool]) -> None:
        self.values, self.raises = set(values), raises

    def watch(self, node: Any) -> ast.stmt:
        line = ast.Constant(node.end_lineno)
        if node.end_lineno in self.values and node.value:
            node.value = ast.copy_location(hook("value", hook("begin", line), node.value), node.value)
        if (passes_on := self.raises.get(str(node.end_lineno))) is not None:
            body = [ast.Expr(hook("raised", line)), ast.Raise() if passes_on else ast.Pass()]
            handler = ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, body)
            return ast.copy_location(ast.Try([node], [handler], [], []), node)
        return node

    visit_Expr = visit_Assign = visit_AnnAssign = visit_Return = watch


def report_crash(error: BaseException) -> None:
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == SAMPLE]
    if isinstance(error, SyntaxError) and error.filename == SAMPLE:
        lines.append(error.lineno or 0)
    text, *views = views_of(error)
    report("crash", lines[::-1], text.partition(f" ({SAMPLE}, line")[0], views)


def run(source: list[str], units: list[dict[str, Any]], watcher: Watcher, page: str) -> Iterator[Any]:
    """Yields what a unit awaits at its top level."""
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__dict__.update(__file__=page, _rehearse=Hooks)
    linecache.cache[SAMPLE] = (0, None, [line + "\n" for line in source], SAMPLE)
    for unit in units:
        text = "\n" * (unit["from"] - 1) + "\n".join(source[unit["from"] - 1 : unit["to"]]) + "\n"
        tree, mode = watcher.visit(ast.parse(text, SAMPLE)), "exec"
        if unit["kind"] == "entry":
            tree, mode = ast.Interactive(tree.body), "single"
            Hooks.begin(unit["from"])
        code = compile(ast.fix_missing_locations(tree), SAMPLE, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        if inspect.iscoroutine(pending := eval(code, main.__dict__)):
            yield pending


def probe(plan: dict[str, Any]) -> None:
    sys.argv, sys.dont_write_bytecode = [plan["page"]], True
    sys.path[0] = os.getcwd()
    sys.stdout, sys.stderr, builtins.print = Reporter("out", sys.stdout), Reporter("err", sys.stderr), print_whole
    loop = None
    try:
        for pending in run(plan["source"], plan["units"], Watcher(plan["values"], plan["raises"]), plan["page"]):
            import asyncio  # slow to import, and seldom needed

            loop = loop or asyncio.new_event_loop()
            loop.run_until_complete(pending)
    except (Exception, SystemExit) as error:
        if isinstance(error, SystemExit) and not error.code:
            raise
        report_crash(error)
        os._exit(1)
