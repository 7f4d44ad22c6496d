"""Knowing a page that rulesys wrote, without loading what draws one."""

from pathlib import Path

from rulesys.files import head_of


def is_page(path: Path) -> bool:
    return " · rulesys</title>".encode() in head_of(path)
