import os

import pytest

from planloop.cli.output import write_file
from planloop.errors import InputError


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), InputError("Damaged."), KeyboardInterrupt()])
def test_a_write_that_fails_leaves_the_earlier_file_and_nothing_else(tmp_path, fault):
    def pieces():
        yield b"new"
        raise fault

    file = tmp_path / "runs.jsonl"
    file.write_bytes(b"earlier")
    with pytest.raises((InputError, KeyboardInterrupt)):
        write_file(file, pieces())
    assert (file.read_bytes(), list(tmp_path.glob(".planloop*"))) == (b"earlier", [])


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_a_file_keeps_its_mode_and_a_link_stays_a_link(tmp_path):
    file, link = tmp_path / "private.json", tmp_path / "link.json"
    file.touch(0o600)
    link.symlink_to(file)
    write_file(link, [b"new"])
    assert (file.read_bytes(), file.stat().st_mode & 0o777, link.is_symlink()) == (b"new", 0o600, True)
