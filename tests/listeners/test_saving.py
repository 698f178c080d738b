"""The permissions of a file that is saved."""

import os
import stat

import pytest
from stratagem.listeners.saving import save


@pytest.mark.parametrize(("old", "expected"), [(None, 0o640), (0o604, 0o604)])
def test_the_mode_is_right_and_the_umask_is_left_alone(old, expected, tmp_path, monkeypatch):
    path, umask = tmp_path / "out", os.umask
    if old:
        path.touch()
        path.chmod(old)
    monkeypatch.delattr(os, "umask")
    before = umask(0o027)
    try:
        save(path, b"new")
    finally:
        umask(before)
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", expected)
    assert os.listdir(tmp_path) == ["out"]
