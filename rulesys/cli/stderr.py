"""Standard error: progress, notes and complaints. Results go to standard output."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from rulesys.files import log
from rulesys.report.console import console, text
from rulesys.workers import Workers, open_workers


def note(*lines: str) -> None:
    for line in lines:
        console(stderr=True).print(text(line, "dim"), soft_wrap=True)


def complain(message: str) -> None:
    console(stderr=True).print(text(message), soft_wrap=True)


class _Notes(logging.Handler):
    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self.progress = progress

    def emit(self, record: logging.LogRecord) -> None:
        self.progress.console.print(text(record.getMessage(), "dim"), soft_wrap=True)


@contextmanager
def working(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """Workers whose progress shows as a bar, if standard error is a terminal."""
    screen = console(stderr=True)
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    bars = Progress(
        *columns,
        console=screen,
        transient=True,
        # A thread that redrew the bar would keep the workers from forking.
        auto_refresh=False,
        disable=not screen.is_terminal,
        redirect_stdout=False,
    )
    task, handler = bars.add_task("Reading", total=None), _Notes(bars)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with (
            bars,
            open_workers(
                jobs,
                scheduler,
                lambda stage, done, total: bars.update(
                    task, description=stage, completed=done, total=total, refresh=True
                ),
            ) as workers,
        ):
            yield workers
    finally:
        log.removeHandler(handler)
