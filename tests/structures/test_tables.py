import os
import signal
import subprocess
import sys

import pytest
from support import answers, command, python

from goalward import storage
from goalward.core.driver import Run, Stop
from goalward.native.memory import buffer_of
from goalward.structures import tables


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GOALWARD_CACHE", str(tmp_path))
    yield tmp_path
    tables.forget("squares")


def load(builds):
    def build():
        builds.append(1)
        return buffer_of("I", (n * n for n in range(1000)))

    tables.forget("squares")
    return tables.load("squares", "I", build, Run())


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[:-1], lambda b: b + b"x", lambda b: b[:99] + b"\x77" + b[100:]],
)
def test_a_table_is_built_once_and_again_when_damaged(folder, damage):
    builds = []
    assert load(builds)[999] == load(builds)[999] == 998001 and len(builds) == 1
    (path,) = (folder / "tables").glob("squares*.bin")
    path.write_bytes(damage(path.read_bytes()))
    assert load(builds).tolist() == [n * n for n in range(1000)] and len(builds) == 2
    assert load(builds) and len(builds) == 2


def test_a_folder_that_cannot_be_written_keeps_the_table_in_memory(folder, monkeypatch):
    (folder / "file").touch()
    monkeypatch.setenv("GOALWARD_CACHE", str(folder / "file" / "below"))
    assert load([])[3] == 9
    assert tables.load("squares", "I", None, Run())[4] == 16


def test_two_processes_build_a_table_once(folder):
    script = """
import time
from goalward.core.driver import Run
from goalward.native.memory import buffer_of
from goalward.structures import tables
def build():
    print("built"); time.sleep(0.5)
    return buffer_of("B", [42])
print(tables.load("squares", "B", build, Run())[0])
"""
    both = [subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) for _ in "ab"]
    assert sorted(process.communicate()[0].split() for process in both) == [
        [b"42"],
        [b"built", b"42"],
    ]


def test_the_command_shows_and_clears_only_the_caches_own_files(folder):
    load([])
    (folder / "notes.txt").touch()
    (entry,) = answers("cache")
    assert (entry["kind"], entry["name"][:7], entry["bytes"]) == ("tables", "squares", 4032)
    assert command("cache", "clear").exit_code == 0
    assert answers("cache") == [] and (folder / "notes.txt").exists()


def test_trimming_keeps_what_fits(folder):
    for name in "abc":
        storage.write("code", name, bytes(100))
    storage.trim("code", 300)
    assert len(storage.entries()) == 2


def test_another_releases_table_is_not_read(folder, monkeypatch):
    builds = []
    load(builds)
    monkeypatch.setattr(tables, "__version__", "99.0")
    assert not tables.is_cached("other") and load(builds)[3] == 9 and len(builds) == 2


WRITER = """
import resource, signal
from goalward.core.driver import Run
from goalward.native.memory import buffer_of
from goalward.structures import tables
signal.signal(signal.SIGXFSZ, signal.{action})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
print(tables.load("squares", "I", lambda: buffer_of("I", (n * n for n in range(1000))), Run())[999])
"""


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
@pytest.mark.parametrize("action", ["SIG_DFL", "SIG_IGN"], ids=["killed", "disk full"])
def test_a_write_that_stops_half_way_leaves_nothing_behind(folder, action):
    writer = python("-B", "-c", WRITER.format(action=action))
    if action == "SIG_DFL":
        assert writer.returncode == -signal.SIGXFSZ and list(folder.rglob("*.partial"))
    else:
        assert (writer.stdout, writer.stderr) == ("998001\n", "")
        assert not list(folder.rglob("*.partial"))
    builds = []
    assert load(builds)[999] == 998001 and builds and not list(folder.rglob("*.partial"))


def test_a_wait_for_anothers_build_heeds_the_run(folder):
    class Impatient(Run):
        def check(self):
            raise Stop("interrupt")

    with storage.building("tables", tables._file("squares"), None), Impatient() as run:
        tables.load("squares", "I", None, run)
    assert run.stopped_by == "interrupt"
    assert load([])[3] == 9
