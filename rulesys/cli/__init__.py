"""The command line. Each command imports what it needs when it runs, so that --help is quick."""

import atexit
import gc
import io
import os
import sys

import typer

from rulesys.cli import (
    check,
    code,
    compare,
    describe,
    evaluate,
    explain,
    init,
    learn,
    predict,
    rules,
    schema,
)
from rulesys.errors import RulesysError

app = typer.Typer(
    help="Learn classifiers that people can read, from labelled speech or a table.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
_COMMANDS = (init, check, learn, code, rules, explain, predict, evaluate, compare, describe, schema)
for module in _COMMANDS:
    app.command(module.__name__.rpartition(".")[2])(module.command)


def main(arguments: list[str] | None = None) -> None:
    # rulesys runs its own threads; a second pool inside BLAS would only compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and large rule sets make many objects and no cycles; collecting them often is waste.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="rulesys")
    except RulesysError as error:
        from rulesys.cli.stderr import complain

        complain(str(error))
        sys.exit(2)
