"""A user's file of a game, under `goalward run --play` and `goalward check`."""

import pytest
from support import answers, command

COINS = """
start = (5, "Ann")
def max_to_move(state): return state[1] == "Ann"
def moves(state): return [("take", n) for n in (1, 2, 3) if n <= state[0]]
def result(state, move): return state[0] - move[1], "Bob" if state[1] == "Ann" else "Ann"
def outcome(state): return None if state[0] else -1 if state[1] == "Ann" else 1
"""
MODEL = "import goalward as gw\nmodel = gw.Model()\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "game.py").write_text(text)
        return tmp_path / "game.py"

    return save


@pytest.mark.parametrize("move", ["('take', 1)", "take 1", "Take,1"])
def test_a_person_wins_with_the_right_moves(saved, move):
    printed = command("run", saved(COINS), "--play", stdin=f"take 4\nhint\n{move}\ntake 3\n").stdout
    assert "'take 4' is not one of" in printed and "Try ('take', 1)." in printed
    assert "(3, 'Ann')" in printed and printed.endswith("You win.\n")


def test_the_computer_wins_on_either_side(saved):
    for options, typed in [(["--second"], "take 2\n"), ([], "take 3\n")]:
        printed = command("run", saved(COINS), "--play", *options, stdin=typed).stdout
        assert printed.endswith("The computer wins.\n")


@pytest.mark.parametrize("verb", ["return ", "print"])
def test_a_position_is_shown_by_draw(saved, verb):
    file = saved(f"{COINS}def draw(state): {verb}('o' * state[0])")
    printed = command("run", file, "--play", "--set", "depth=2", stdin="quit\n").stdout
    assert "\n\nooooo\nYour move" in printed


def test_moves_that_differ_only_in_case_are_told_apart(saved):
    file = saved(
        "start, alternating, moves = '', True, lambda s: ['ab', 'AB']\n"
        "result, outcome = lambda s, move: move, {'ab': 1, 'AB': -1}"
    )
    printed = command("run", file, "--play", stdin="Ab\nAB\n").stdout
    assert "'Ab' is not one of" in printed and printed.endswith("You win.\n")


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("start, goal, neighbors = 1, 2, {1: [2]}", ["run", "--play"], "this is a path problem"),
        (COINS, ["run", "--second"], "--second needs --play"),
        (COINS, ["run", "--play", "--set", "deep=1"], "a game has no option deep"),
        (MODEL, ["check"], "for path problems and games, and this is a constraint problem"),
        (COINS.replace("else 1\n", "else True\n"), ["check"], "returned True"),
    ],
)
def test_refusals(saved, text, arguments, message):
    printed = command(*arguments, saved(text))
    assert printed.exit_code == 2 and message in printed.stderr


def test_the_game_and_the_moves_cannot_share_standard_input():
    assert "must be a file" in command("run", "-", "--play", stdin=COINS).stderr


def test_check_says_whether_a_game_compiles(saved):
    printed = command("check", saved(COINS), "--states", 50)
    assert printed.exit_code == 0 and printed.stdout.endswith("\nit compiles\n")
    file = saved(f"{COINS}seen = []\ndef evaluate(state): return seen.append(state) or 0\n")
    [report] = answers("check", file, "--states", 50)
    assert not report["compiles"] and f"{file}, line 8: changing a list" in report["compile_note"]
    assert report["states"] == 50 and report["finished"] >= report["games"] - 1 > 0


def test_check_shows_an_exception_in_a_rule(saved):
    printed = command("check", saved(f"{COINS}def evaluate(state): return 1 / (state[0] - 1)\n"))
    assert printed.exit_code == 1 and "ZeroDivisionError" in printed.stderr
