"""Bytes to text."""

import pytest

from planloop.parsing import decode, read_text

TEXT = "; first\n; café, 积木\n(define)\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_an_encoding_that_a_mark_declares_is_read(encoding, newline):
    assert decode(("\ufeff" + TEXT.replace("\n", newline)).encode(encoding)) == decode(TEXT.encode()) == TEXT


@pytest.mark.parametrize(
    ("text", "encoding", "named"),
    [
        ('[objects]\na = "红色的积木"\nb = "蓝色的积木"\n', "gbk", "GB18030"),
        ('[objects]\na = "le café à côté"\nb = "the “big” room"\n', "cp1252", "Windows-1252"),
        ("(define)", "utf-16-le", "utf-16-le"),
    ],
)
def test_another_encoding_is_read_and_named_in_a_note(text, encoding, named, tmp_path):
    path, notes = tmp_path / "phrases.toml", []
    path.write_bytes(text.encode(encoding))
    assert read_text(path, on_note=notes.append) == text
    (note,) = notes
    assert note.startswith(f"{path} is not in UTF-8, and was read as {named}.")


@pytest.mark.parametrize("text", ["", "(pick a)", "(pick a)\f\n", "x +ZeVnLIqe- ~{ab~}", TEXT, "\ufeff" + TEXT])
def test_utf_8_needs_no_note(text):
    assert decode(text.encode(), on_note=pytest.fail) == text.lstrip("\ufeff")


def test_a_plan_saved_from_a_terminal_loses_its_colours():
    assert decode(b"\x1b[32m(pick a)\x1b[0m\n") == "(pick a)\n"
