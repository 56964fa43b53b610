"""What the benchmarks share: where the data and peers are, and how a process is measured."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("GOALWARD_DATA") or ROOT.parent / "shared" / "data").resolve()
PEERS = os.environ.get("GOALWARD_PEERS") and Path(os.environ["GOALWARD_PEERS"]).resolve()
GOALWARD = [sys.executable, "-m", "goalward"]
CONTESTANTS = [sys.executable, ROOT / "benchmarks" / "contestants.py"]
# A child's peak memory starts at its parent's, so each is started by a bare interpreter of 8 MB.
_LAUNCHER = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
seconds = time.perf_counter() - began
with open(sys.argv[1], "w") as report:
    print(seconds, usage.ru_maxrss, os.waitstatus_to_exitcode(status), file=report)
"""


class Measured(NamedTuple):
    seconds: float
    peak_megabytes: float
    output: str


def peer(*parts):
    """The path of a peer's program under GOALWARD_PEERS, or None, saying so."""
    if PEERS and Path(PEERS, *parts).exists():
        return str(Path(PEERS, *parts))
    print(f"no {'/'.join(parts)} under GOALWARD_PEERS; it is left out", file=sys.stderr)
    return None


def measure(command, stdin="", exit_codes=(0,), **environment):
    """Run a whole process, and give its wall time, peak memory and standard output."""
    with tempfile.TemporaryDirectory() as folder:
        given, printed, report = (Path(folder, name) for name in ("in", "out", "report"))
        given.write_text(stdin, encoding="utf-8")
        launcher = [sys.executable, "-I", "-S", "-c", _LAUNCHER, report, *map(str, command)]
        with given.open() as source, printed.open("w") as sink:
            streams = {"stdin": source, "stdout": sink, "stderr": subprocess.PIPE}
            ran = subprocess.run(launcher, env=os.environ | environment, check=True, **streams)
        seconds, peak, code = map(float, report.read_text().split())
        if code not in exit_codes:
            sys.stderr.buffer.write(ran.stderr)
            raise subprocess.CalledProcessError(int(code), command)
        megabytes = peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)
        return Measured(seconds, megabytes, printed.read_text("utf-8", "replace"))


def fastest(repeats, *arguments, **keywords):
    """The quickest of several `measure`s."""
    return min(measure(*arguments, **keywords) for _ in range(repeats))


def quickest(*arguments, **keywords):
    """The quickest of up to seven `measure`s, or as many as begin within a second."""
    runs = []
    while len(runs) < 7 and sum(ran.seconds for ran in runs) < 1:
        runs.append(measure(*arguments, **keywords))
    return min(runs)


def best_of(work, rounds=3):
    """The least time that `work` takes in this process, and what it returns."""
    times = []
    for _ in range(rounds):
        began = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - began)
    return min(times), answer


def run_part(*parts):
    """Call the function that the command line names, with the rest of the line as its arguments."""
    named = {part.__name__.replace("_", "-"): part for part in parts}
    if len(sys.argv) < 2 or sys.argv[1] not in named:
        sys.exit(sys.modules["__main__"].__doc__)
    named[sys.argv[1]](*sys.argv[2:])
