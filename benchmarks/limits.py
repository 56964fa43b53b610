"""How closely the limits hold: each command, algorithm and engine, on work that it cannot finish.

    [TIME_LIMIT=0.4] [MEGABYTES=50] python benchmarks/limits.py [PATTERN] [--all]

Each case runs in a forked process (so on Unix only), first with a time limit and then, if it grew,
with a memory limit. Only misses are shown, unless --all is given. Times are processor time, so a
busy machine does not blur them:

    over     how long the work went on past the time limit, set-up apart, until it was printed
    gap      the longest stretch between two of the driver's checks, set-up apart
    deaf     the longest that a signal had to wait, set-up included: the worst delay of Ctrl-C
    memory   the peak growth, compiling apart, as a share of the memory limit
"""

import contextlib
import json
import os
import random
import re
import shlex
import signal
import sys
import tempfile
import threading
import time
import traceback
from pathlib import Path

import psutil
from timing import DATA

from goalward.cli.main import goalward
from goalward.core.driver import Run

SECONDS, MEGABYTES = float(os.environ.get("TIME_LIMIT", 0.4)), int(os.environ.get("MEGABYTES", 50))
PATHS = "auto bfs dfs iddfs ucs greedy local-best beam astar anytime-astar idastar branch-and-bound"
GAMES = "auto minimax alphabeta negascout mtdf deepening proof-number retrograde"
MODELS = "auto backtracking forward-checking arc-consistency lds restarts min-conflicts"
REDUCTIONS = "auto bfs dfs pns aostar"
LOCAL = "annealing restarts tabu iterated"
BOARD = "'16 5 1 12 6 24 17 9 2 22 4 10 13 18 19 20 0 23 7 21 15 11 8 3 14' --goal blank-first"
SCRAMBLE = '''"F R' U2 B L D' F2 U R2 D B' L2 U' F D2 R B2 L' U F'"'''

# A user's problem of each family. `choices(n)` is where its work is done.
FAMILIES = {
    "path": """
start, goal = 1, 0
def neighbors(n):
    for k in choices(n): yield (n * 7 + k) % 1000000007 + 1
def heuristic(n): return 1
""",
    "game": """
start, alternating = (0, 1), True
def moves(s): return choices(s[1])
def result(s, k): return s[0] + 1, (s[1] * 7 + k) % 1000000007
def outcome(s): return s[1] % 201 - 100 if s[0] == 60 else None
""",
    "reduction": """
start, primitives = 1, [0]
def reductions(n):
    for k in choices(n): yield (n * 7 + k) % 1000000007 + 1, (n * 11 + k) % 1000000007 + 1
""",
    "choices": """
import goalward as gw
problem = gw.Choices(choices=lambda s: choices(len(s)), prune=lambda s: len(s) == 30, length=30)
""",
    "local": """
start = 1
def cost(n): return n * n % 1000003
def neighbors(n):
    for k in choices(n): yield (n * 7 + k) % 1000000007
""",
}
CHOICES = {
    "plain": "def choices(n): return range(4)",
    "wide": "def choices(n): return range(10**7)",
    "endless": "import itertools\ndef choices(n): return itertools.count()",
    "loop": "def choices(n):\n    while n >= 0: n = (n * 5 + 1) % 1000003\n    return range(4)",
    "heavy": """
DATA = list(range(30000))
def choices(n):
    while n >= 0:
        for x in DATA:
            for y in DATA: n = (n * x + y) % 1000003
    return range(4)
""",
}
MODEL = """
import goalward as gw
model = gw.Model()
xs = model.vars(200, range(199))
model.add([a != b for i, a in enumerate(xs) for b in xs[:i]])
"""

CASES = {
    "run plain-path.py": PATHS,
    "run plain-game.py": GAMES,
    "run plain-reduction.py": REDUCTIONS,
    "run plain-choices.py": "auto lds",
    "run plain-local.py": LOCAL,
    "run model.py": MODELS,
    **{f"run plain-path.py {q}": "auto" for q in ("--count", "-k 3", "--distances", "--layers")},
    **{f"run {c}-{f}.py": "auto" for c in list(CHOICES)[1:] for f in FAMILIES},
    "run wide-path.py": "auto idastar",
    "run endless-path.py": "auto idastar",
    f"tiles {BOARD} --heuristic manhattan": f"{PATHS} bidirectional",
    "tiles '15 14 0 4 11 1 6 13 7 5 8 9 3 2 10 12' --goal blank-first": "auto",
    "tiles board.txt --fast": "auto",
    "tiles board.txt": "auto astar",
    f"cube {SCRAMBLE} --shorten": "auto",
    f"cube {SCRAMBLE} --max-length 16": "two-phase",
    "graph graph.txt --from 0 --to 249999": "auto bfs iddfs idastar bidirectional",
    "graph graph.txt --from 0 --to 249999 -k 1000": "auto",
    "graph graph.txt --from 0 --distances": "auto",
    f"grid {DATA}/grids/Berlin_0_1024.map --from 0,0 --to 1000,1000": "auto ucs iddfs idastar",
    "grid map.txt --from 0,0 --to 1999,1999": "auto ucs",
    **{
        f"sokoban {DATA}/sokoban/XSokoban_90.xsb --level 29 {how}": "auto"
        for how in ("", "--optimal pushes", "--optimal moves")
    },
    "klotski AABCD/AAEEF/GHHIF/GJKLL/MM.../N.... --goal ...../...../...../...../...AA/...AA": (
        "auto iddfs"
    ),
    "rushhour IBBx..I..LDDJAAL..J.KEEMFFK..MGGHHHM": "iddfs",
    "river missionaries --missionaries 1000 --seats 500": "auto idastar",
    "hanoi 25": "bfs idastar",
    "hanoi 25 --pegs 4 --count": "auto",
    "knapsack items.txt": "auto depth-first astar idastar",
    "andor graph.andor": REDUCTIONS,
    "integrate 'x^40 e^x sin(x)^7 / (x^9 + x + 1)'": "auto",
    "integrate '(x^2 + x + 1)^400 sin x'": "auto",
    "prove rules.txt": "auto dfs",
    "gametree tree.txt": "minimax",
    "grundy 1000000": "auto",
    "grundy 300": "alphabeta retrograde",
    "tictactoe --size 7x7 --line 5": GAMES,
    "connect4 4": GAMES,
    "connect4 4 --strategy": "auto",
    "queens 30 --count": "auto backtracking lds",
    "queens 1000": "arc-consistency",
    "queens 3000000": "auto",
    f"sudoku {'.' * 625} --count": "auto",
    f"color {DATA}/colouring/DSJC250.5.col": "auto",
    f"color {DATA}/colouring/DSJC250.5.col --colors 25": MODELS,
    "knight 8 --count": "auto",
    "knight 400": "auto",
    "buses buses.txt": "auto",
    "mobile '(-9,-7,-5,-3,-1,2,4,6,8(-7,-5,-2,1,3,4,6,8,9))' --count": "auto",
    "sat formula.cnf": "auto probsat walksat complete",
    "tsp cities.csv": "auto greedy",
    f"tsp {DATA}/tsp/att532.tsp --optimal": "auto",
    f"timetable {DATA}/timetable/comp07.ctt": "auto",
}


def write_inputs(folder):
    chance = random.Random(1)
    number = chance.randrange
    tiles = [*range(1, 2500), 0]
    for a, b in (chance.sample(range(2499), 2) for _ in range(10_000)):  # an even number of swaps
        tiles[a], tiles[b] = tiles[b], tiles[a]
    weights = [2 * number(10**8, 10**9) for _ in range(300)]
    files = {
        "model.py": [MODEL],
        "board.txt": [" ".join(map(str, tiles))],
        "graph.txt": [f"{n} {n + d} {number(1, 99)}" for n in range(250_000) for d in (1, 500)],
        "items.txt": [f"300 {sum(weights) // 2 | 1}", *(f"{w} {w}" for w in weights)],
        "graph.andor": [
            *(
                f"n{n} = n{n + 1} and n{min(n + number(2, 99), 50_000)} or n{n + 2}:3"
                for n in range(50_000)
            ),
            "primitive: n50000 n50001",
        ],
        "rules.txt": [
            "if before(x, y) and before(y, z) then before(x, z)",
            *(f"given before(a{n}, a{n + 1})" for n in range(300)),
            "show before(a300, a0)",
        ],
        "tree.txt": [str([[[number(99) for _ in range(60)] for _ in range(60)]] * 60)],
        "map.txt": ["." + "".join(chance.choices(".#", (4, 1), k=1998)) + "." for _ in range(2000)],
        "buses.txt": ["300", " ".join(str(number(60)) for _ in range(300))],
        "formula.cnf": [
            "p cnf 20000 100000",
            *(
                " ".join(str(number(1, 20001) * chance.choice((1, -1))) for _ in "abc") + " 0"
                for _ in range(100_000)
            ),
        ],
        "cities.csv": ["x,y", *(f"{number(10**6)},{number(10**6)}" for _ in range(100_000))],
    }
    for kind, choices in CHOICES.items():
        files |= {f"{kind}-{name}.py": [choices, text] for name, text in FAMILIES.items()}
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")


class Probe:
    """Follows the command's first run, from a timer's signal and from the run's checks."""

    def __init__(self):
        self.run, self.base, self.worst = None, 0, {"gap": (0, ""), "deaf": (0, "")}
        self.heard = self.checked = time.thread_time()
        self.late, self.runs = 0.0, 0
        make, check, compiling = Run.__init__, Run.check, Run.compiling

        def made(run, **options):
            make(run, **options)
            self.runs += run.time_limit is not None
            if self.run is None and self.runs == 2:  # the first only vets the options
                Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
                self.run, self.base = run, psutil.Process().memory_info().rss

        def checked(run, *task):
            if threading.current_thread() is threading.main_thread():
                self.checked = time.thread_time()
            check(run, *task)

        @contextlib.contextmanager
        def apart(run, slow=True):
            base, before = self.base, psutil.Process().memory_info().rss
            with compiling(run, slow):
                yield
            self.base = base + psutil.Process().memory_info().rss - before

        Run.__init__, Run.check, Run.compiling = made, checked, apart
        signal.signal(signal.SIGALRM, self.hear)
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)

    def hear(self, _, frame):
        now, run = time.thread_time(), self.run
        self.note("deaf", now - self.heard, frame)
        if run is None or run.activity:
            self.checked = now
        elif run._left_at is None:
            self.note("gap", now - self.checked, frame)
        if run and not run.activity and run.seconds > run.time_limit:
            self.late += min(now - self.heard, run.seconds - run.time_limit)
        self.heard = now
        if self.late > 2 or psutil.Process().memory_info().rss > 2 << 30:
            self.report("runs on")

    def note(self, what, seconds, frame):
        if seconds > self.worst[what][0]:
            ours = [f for f, _ in traceback.walk_stack(frame) if "goalward" in f.f_code.co_filename]
            names = (f"{Path(f.f_code.co_filename).stem}:{f.f_lineno}" for f in ours[:4])
            self.worst[what] = seconds, " < ".join(names)

    def report(self, ending):
        signal.setitimer(signal.ITIMER_REAL, 0)
        peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) << 10
        found = {"ending": ending, "over": self.late, "grown": peak - self.base, **self.worst}
        Path("report.json").write_text(json.dumps(found))
        os._exit(0)


def measure(arguments):
    Path("report.json").unlink(missing_ok=True)
    if (child := os.fork()) == 0:
        with open("printed.txt", "w") as sys.stdout:
            sys.stderr, probe = sys.stdout, Probe()
            try:
                goalward([*arguments, "--json", "--no-progress"])
            except SystemExit:
                pass
            except BaseException:
                traceback.print_exc()
        last = Path("printed.txt").read_text().strip().rpartition("\n")[2]
        stop = re.search(r'"stopped_by": "?(\w+)', last)
        probe.report(stop[1].replace("null", "finished") if stop else last[-150:])
    process = psutil.Process(child)
    while os.waitpid(child, os.WNOHANG)[0] == 0:
        time.sleep(0.02)
        with contextlib.suppress(psutil.Error):
            if process.cpu_times().user > 20 or process.memory_info().rss > 5 << 29:
                process.kill()
    with contextlib.suppress(FileNotFoundError):
        return json.loads(Path("report.json").read_text())
    return {"ending": "killed", "over": 99, "grown": 0, "gap": (0, ""), "deaf": (99, "")}


def main():
    pattern = next((a for a in sys.argv[1:] if a != "--all"), "")
    write_inputs(Path())
    count = misses = 0
    for command, algorithms in CASES.items():
        for how in [(a, e) for a in algorithms.split() for e in ("python", "native")]:
            name = f"{command.replace(f'{DATA}/', '')[:60]} {how[0]} {how[1]}"
            if not re.search(pattern, name):
                continue
            arguments = [*shlex.split(command), "--algorithm", how[0], "--engine", how[1]]
            timed, share = measure([*arguments, f"--time-limit={SECONDS}"]), 0
            if timed["ending"] in ("time", "finished") and timed["grown"] > MEGABYTES << 17:
                limited = measure(
                    [*arguments, f"--time-limit={SECONDS + 2}", f"--memory-limit={MEGABYTES}MB"]
                )
                share = limited["grown"] / (MEGABYTES << 20)
            (gap, gap_at), (deaf, deaf_at) = timed["gap"], timed["deaf"]
            is_miss = timed["over"] > max(0.2, SECONDS / 10) or deaf > 1 or share > 1.1
            count, misses = count + 1, misses + is_miss
            if is_miss or "--all" in sys.argv:
                print(
                    f"{'MISS' if is_miss else '    '} {name}: {timed['ending']}, "
                    f"over {timed['over']:.2f}, gap {gap:.2f}, deaf {deaf:.2f}, memory {share:.0%}"
                    + f"\n        gap at {gap_at}" * (gap > 0.2)
                    + f"\n        deaf at {deaf_at}" * (deaf > 0.4),
                    flush=True,
                )
    print(f"{misses} misses in {count} cases")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main()
