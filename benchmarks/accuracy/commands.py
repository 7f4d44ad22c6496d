"""Running rulesys's commands in this process, and reading their reports."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from benchmarks.runner import Setting
from rulesys.cli import main


def rulesys(*arguments: object) -> str:
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            main(list(map(str, arguments)))
        except SystemExit as stopped:
            if stopped.code:
                raise RuntimeError(f"rulesys {arguments}:\n{err.getvalue()}") from None
    return out.getvalue()


def learn(setting: Setting, spec: object, data: Path, *options: object) -> dict[str, Any]:
    out = setting.folder()
    return json.loads(rulesys("learn", spec, "--data", data, "--out", out, "--json", *options))


def percent(share: float) -> float:
    return round(100 * float(share), 2)
