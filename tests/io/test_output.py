import bz2
import gzip
import lzma
import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from slpy.base.errors import RunError
from slpy.io.output import check_writable, open_output


def write(path, data=b"new", then=None):
    with open_output(path) as file:
        file.write(data)
        if then:
            raise then


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compression_by_suffix_is_repeatable(tmp_path, suffix, module):
    first, second = tmp_path / f"a.{suffix}", tmp_path / f"b.{suffix}"
    write(first)
    write(second)
    assert module.decompress(first.read_bytes()) == b"new"
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_a_failure_leaves_things_as_they_were(files, tmp_path, error):
    old = files.write("old")
    for path in (old, tmp_path / "new.gz"):
        with pytest.raises(error):
            write(path, then=error)
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_text() == "old"


def test_the_output_may_be_the_input(files):
    path = files.write("old")
    with open_output(path) as file:
        file.write(path.read_bytes().upper())
    assert path.read_text() == "OLD"


def test_permissions(files, tmp_path):
    old = files.write("old")
    old.chmod(0o600)
    umask = os.umask(0o027)
    try:
        write(tmp_path / "new")
        write(old)
    finally:
        os.umask(umask)
    assert stat.S_IMODE((tmp_path / "new").stat().st_mode) == 0o640
    assert stat.S_IMODE(old.stat().st_mode) == 0o600


def test_a_link_is_followed(files, tmp_path):
    (tmp_path / "link").symlink_to(target := files.write("old"))
    write(tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert target.read_text() == "new"


@pytest.mark.parametrize("path", [None, "-", "/dev/stdout", "/dev/fd/1"])
def test_standard_output(capfd, path):
    check_writable(path)
    write(path)
    assert capfd.readouterr().out == "new"


def test_a_fifo(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    check_writable(pipe)
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(pipe.read_bytes)
        write(pipe)
        assert received.result(20) == b"new"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk():
    with pytest.raises(RunError, match="/dev/full: cannot be written: No space left"):
        write("/dev/full")


def test_checking_first(tmp_path):
    check_writable(tmp_path / "new")
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(RunError, match="its directory does not exist"):
        check_writable(tmp_path / "missing" / "new")
    with pytest.raises(RunError, match="it is a directory"):
        check_writable(tmp_path)
