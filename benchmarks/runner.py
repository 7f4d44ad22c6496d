"""The options that all jobs share, and running jobs to tables."""

import argparse
import json
import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]


@dataclass(frozen=True)
class Setting:
    """`scratch` is a temporary folder. With `quick`, jobs take a slice of the data."""

    data: Path
    scratch: Path
    quick: bool
    orange: Path | None = None
    caspailleur: Path | None = None
    boomer: Path | None = None
    hours: tuple[float, ...] = (1, 10)
    seeds: int = 5
    folds: int = 5

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def written(self, spec: Mapping[str, Any]) -> Path:
        """A spec as a file. JSON is also YAML."""
        path = self.folder() / "spec.yaml"
        path.write_text(json.dumps(spec, default=str), encoding="utf-8")
        return path


Job = Callable[[Setting], Iterable[Row]]


class MissingPeerError(Exception):
    pass


def markdown(rows: list[Row]) -> str:
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[str(row.get(name, "")) for name in names] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in [names, ["---"] * len(names), *cells])


def run(parser: argparse.ArgumentParser, jobs: Mapping[str, Job]) -> int:
    """Run the chosen jobs. The status is 1 if one failed or disagreed with its peer."""
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--only", default=",".join(jobs), help="some of: " + ", ".join(jobs))
    parser.add_argument("--quick", action="store_true", help="try the jobs on a slice of the data")
    parser.add_argument("--json", action="store_true", help="print JSON")
    options = vars(parser.parse_args())
    chosen, as_json = options.pop("only").split(","), options.pop("json")
    if unknown := [name for name in chosen if name not in jobs]:
        parser.error(f"no job is named {unknown[0]}; the jobs are {', '.join(jobs)}")
    if not options["data"].is_dir():
        parser.error(f"there is no folder {options['data']}")
    results: dict[str, list[Row]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["RULESYS_CACHE"] = str(Path(scratch, "cache"))
        setting = Setting(data=options.pop("data").absolute(), scratch=Path(scratch), **options)
        for name in chosen:
            started = time.perf_counter()
            results[name] = _rows(jobs[name], setting)
            if not as_json:
                print(f"## {name}\n\n{markdown(results[name])}\n", flush=True)
            print(f"{name} took {time.perf_counter() - started:.0f} s", file=sys.stderr)
    if as_json:
        print(json.dumps(results, indent=1))
    rows = [row for table in results.values() for row in table]
    return int(any("failed" in row or row.get("agree") is False for row in rows))


def _rows(job: Job, setting: Setting) -> list[Row]:
    """A job that stops keeps the rows that it gave, and does not stop the others."""
    rows: list[Row] = []
    try:
        for row in job(setting):
            rows.append(row)
    except (ModuleNotFoundError, MissingPeerError) as missing:
        rows.append({"skipped": str(missing)})
    except Exception as error:
        traceback.print_exc()
        rows.append({"failed": " ".join(str(error).split())[-200:]})
    return rows
