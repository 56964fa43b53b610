"""A small batch for each command that takes several instances."""

TIMETABLE = """Name: toy\nCourses: 1\nRooms: 1\nDays: 1\nPeriods_per_day: {0}\nCurricula: 0
Constraints: 0\n\nCOURSES:\nArt Ann {0} 1 5\n\nROOMS:\nA 9\n\nCURRICULA:\n
UNAVAILABILITY_CONSTRAINTS:\n\nEND.\n"""


def listed(command, *lines, before=(), after=()):
    def arguments(folder):
        (folder / "batch.txt").write_text("\n".join(lines) + "\n")
        return command, *before, folder / "batch.txt", *after

    return arguments


def files(command, suffix, *texts):
    def arguments(folder):
        paths = [folder / f"{number}.{suffix}" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return command, *paths, "--seed", 1

    return arguments


def queries(folder):
    (folder / "maze.txt").write_text("..#.\n..#.\n....\n")
    before = folder / "maze.txt", "--scen"
    return listed("grid", "0 0 3 0", "0 0 2 0", "1 1 3 2", before=before)(folder)


BATCHES = {
    "tiles": listed("tiles", "1 2 3 4 5 6 0 7 8", "1 2 3 4 5 6 8 7 0", "4 1 3 7 2 6 0 5 8"),
    "cube": listed("cube", "R U", "F2 U'", after=("--size", 2)),
    "klotski": listed(
        "klotski", "横刀立马", "指挥若定", after=("--algorithm=bfs", "--node-limit=50")
    ),
    "rushhour": listed("rushhour", "o" * 12 + "AAoooo" + "o" * 18, "ooBoooooBoooAAB" + "o" * 21),
    "sokoban": listed("sokoban", "#####\n#@$.#\n#####\n", "######\n#@ $.#\n######"),
    "grid": queries,
    "sudoku": listed("sudoku", "1.....2..3.....4", "11..............", "1234341221434..."),
    "connect4": listed("connect4", "112233", "121212", after=("--depth", 2)),
    "gametree": listed("gametree", "[[3, 5], [2, 9]]", "[1, [4, 0]]"),
    "mobile": listed("mobile", "(-3,-1,2(-2,-1,1))", "(-1,2)"),
    "integrate": listed("integrate", "x^2", "x sin x", before=["--file"]),
    "knapsack": files("knapsack", "txt", "2 5\n6 4\n5 3\n", "1 1\n6 4\n"),
    "sat": files("sat", "cnf", "p cnf 2 2\n1 2 0\n-1 0\n", "p cnf 1 2\n1 0\n-1 0\n"),
    "tsp": files("tsp", "csv", "x,y\n0,0\n4,3\n0,3\n4,0\n", "x,y\n0,0\n1,0\n0,1\n"),
    "timetable": files("timetable", "ctt", TIMETABLE.format(1), TIMETABLE.format(2)),
}


def batch(name, folder):
    """The engine is fixed: `auto` goes by what a process has loaded, and ties may then differ."""
    return *BATCHES[name](folder), "--engine", "python"


def essence(objects):
    """A command's JSON, without what depends on the clock."""
    clocked = ("seconds", "setup_seconds", "history")
    return [{key: one[key] for key in one if key not in clocked} for one in objects]
