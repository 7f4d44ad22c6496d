import errno

import pytest

from rulesys.errors import RulesysError
from rulesys.files import check_outputs, read_text, staged


@pytest.mark.parametrize("text", ["é", "ʃ", "a\né\n", "voyelle;durée\nœ;1\n", "ə" * 3, ""])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_short_text_in_unicode(tmp_path, text, encoding):
    (tmp_path / "a").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "a") == text


def test_one_late_accent_in_a_windows_file(tmp_path):
    text = "0 1 a\n" * 60_000 + "1 2 é\n"
    (tmp_path / "a").write_bytes(text.encode("cp1252"))
    assert read_text(tmp_path / "a") == text


@pytest.mark.parametrize(
    ("failure", "seen"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), RulesysError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_full_disk_or_an_interrupt_leaves_earlier_files_whole(tmp_path, failure, seen):
    for name in "ab":
        (tmp_path / name).write_text("old")
    with pytest.raises(seen), staged() as draft:
        draft(tmp_path / "a").write_text("new")
        draft(tmp_path / "b").write_text("ne")
        raise failure
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old", "b": "old"}


def test_a_place_that_cannot_be_written_is_refused_early(tmp_path):
    (tmp_path / "file").touch()
    check_outputs([tmp_path / "new" / "a.csv"], [], False)
    with pytest.raises(RulesysError, match="cannot write here"):
        check_outputs([tmp_path / "file" / "a.csv"], [], False)
