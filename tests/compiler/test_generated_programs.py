"""Random programs over the supported constructs, compared between the engines.

GOALWARD_PROGRAMS=1000 runs a longer campaign.
"""

# ruff: noqa: E501
import os
import random

import pytest
from compiler.compiling import module, summary

# The forms of each kind of expression. I int, N int or float, B bool, S string, T tuple of ints,
# L list of ints, F frozenset of ints, O int or None.
FORMS = {
    "I": "{I} + {I}; {I} - {I}; {I} * {I}; {I} // ({I} or 3); {I} % 7; {I} & {I}; {I} ^ {I}; -{I}"
    "; abs({I}); {I} << ({I} & 7); {I} >> 1; {I} ** 2; min({I}, {I}); max({T}, default={I})"
    "; {I} if {B} else {I}; len({T}); len({S}); len({F}); sum({F}); sum({L}); int({N}); round({N})"
    "; ({T} + (1,))[{I} % 2 - 1]; GRID[{I} % 3][{I} % 4]; TABLE.get({I}, {I}); {S}.count({S})"
    "; {S}.find({S}); {T}.count({I}); {O} or {I}; {B} + {B}; helper({I}, {T}); guarded({T}, {I})"
    "; sum(v * {I} for v in {T} if {B}); next((v for v in {L} if v > {I}), -1); NAMES.get({S}, 2)"
    "; Pair({I}, {I})._replace(left={I}).right; (lambda v: v + {I})({I}); int(ARRAY[{I} % 4] * {I})",
    "N": "{I}; {I} / 4; {N} + {N}; {N} * 0.5; min({N}, {N}); {N} // 2; {N} % 3; {N} if {B} else {I}"
    "; min({I}, math.inf); abs({N}); sum(({N}, {N}))",
    "B": "{I} < {I}; {N} == {N}; {I} <= {N} < {I}; not {B}; {B} and {B}; {B} or {B}; {I} in {T}"
    "; {N} in {F}; {S} in {S}; {S} < {S}; {T} < {T}; {T} == {T}; {F} <= {F}; {F} == {F}; {O} is None"
    "; any(v > {I} for v in {F}); all({L}); {S} in NAMES; ({I}, {I}) in WALLS; {S}.isdigit()"
    "; isinstance({N}, int); {S}.startswith({S}); {I} in range({I} % 9)",
    "S": "{S} + {S}; {S}[::-1]; {S}[{I}:]; str({I}); f'{{{I}:02d}}'; {S}.upper(); {S} * ({I} % 3)"
    "; {S}.replace('a', {S}); ''.join(sorted({S})); {S} if {B} else {S}; 'abc'[{I} % 3]; {S}.strip('a')",
    "T": "{T} + {T}; ({I}, {I}); ({I}, *{T}); {T}[{I}:{I}]; {T}[::-1]; tuple({L}); {T} if {B} else ()"
    "; tuple(a - b for a, b in zip({T}, {L})); tuple(map(abs, {T})); divmod({I}, 3); max({T}, {T})"
    "; tuple(steps({I})); tuple(itertools.accumulate({T})); tuple(ord(c) for c in {S})",
    "L": "list({T}); sorted({F}); sorted({L}, key=lambda v: v % 3); [{I}, {I}]; {L} + {L}; {L}[1:]"
    "; [v + {I} for v in {T} if {B}]; GRID[{I} % 3][:]; [i * v for i, v in enumerate({L})]"
    "; [a + b for a, b in itertools.combinations({T}[:4], 2)]; list(range({I} % 4))",
    "F": "{F} | {F}; {F} - {F}; {F} & {F}; {F} ^ {{{I}}}; frozenset({T}); frozenset(v // 2 for v in {F})",
    "O": "{I}; None; {I} if {B} else None; TABLE.get({I})",
}
LEAVES = {"I": "i j 0 1 2 -3 SIZE", "N": "n 1.5 i", "B": "b True i>j", "S": "s 'a' 'ab' ''"}
LEAVES |= {"T": "t () (1,2)", "L": "[*items] [0]", "F": "f frozenset()", "O": "o None"}
STATEMENTS = [
    *("i = {I} % 99", "j += {I} % 5", "n = {N} % 9", "b = {B}", "s = {S}[:5]", "t = {T}[:5]"),
    *("f = {F}", "o = {O}", "i, j = j, {I} % 99", "items.append({I})", "items = {L}[:6]"),
    *("j, *items = {T}[:6] + (0,)", "if items: items[{I} % len(items)] = {I} % 9", "items.sort()"),
    *("if {B}:\n{body}", "if {B}:\n{body}\nelse:\n{body}", "for j in {T}[:3]:\n{body}"),
    "for k in range({I} % 4):\n if {B}: continue\n{body}\n if {B}: break",
    "for v in {F}:\n j += v % 3",
    "t = tuple(items)\nif {B}: items.append({I} % 9)",
    "t = (t[:i] + ({I} % 9,) + t[i + 1 :])[:5]",
    "items = [v for v in {L} if {B}][:6]",
    "try:\n i = {T}[{I}] // {I} % 99\nexcept (IndexError, ZeroDivisionError):\n{body}",
    "if {B}: yield (i, j % 5, s, t[:1], f - f, o), abs({N}) % 8",
    "if i == 17 and j == 3: i = {T}[{I}] % 99",
]
PROGRAM = """
import itertools, math, numpy as np
from collections import namedtuple
Pair = namedtuple("Pair", "left right")
SIZE, GRID, ARRAY = 5, [[1, 2, 3, 4], [0, 0, 7, 1], [9, -1, 2, 2]], np.array([3, 0, -2, 8])
TABLE, NAMES, WALLS = {{n: n * n for n in range(-2, 9)}}, {{"a": 1, "ab": 5}}, {{(0, 1), (2, 2)}}
def helper(n, items): return n if not items else helper(n + items[0], items[1:])
def guarded(items, n):
    try: return items[n]
    except IndexError: return -1
def steps(n):
    yield n
    if n % 2: yield from (n - 1, 0)
start = 0, 1, "ab", (3, 1), frozenset({{2}}), None
def is_goal(state): return False
def successors(state):
 for move in range(3):
  i, j, s, t, f, o = state
  n, b, items, i = j / 2, i > 3, [move], i + move
{body}
  members = frozenset(v % 9 for v in f)
  state_ = i % 50, j % 9, s[:4], tuple(v % 9 for v in (*t, *items)[-3:]), members, o and o % 5
  yield state_, abs(n) % 4 + b
"""


def expression(chance, kind, depth):
    if depth == 0:
        return f"({chance.choice(LEAVES[kind].split())})"
    return f"({filled(chance, chance.choice(FORMS[kind].split('; ')), depth)})"


def filled(chance, form, depth):
    class Parts(dict):
        def __missing__(self, kind):
            if kind == "body":
                return indented(block(chance, depth - 1, 2), 1)
            return expression(chance, kind, chance.randrange(depth))

    return form.format_map(Parts())


def block(chance, depth, length):
    forms = [form for form in STATEMENTS if depth > 1 or "body" not in form]
    return "\n".join(filled(chance, chance.choice(forms), depth) for _ in range(length))


def indented(text, levels):
    return "\n".join(" " * levels + line for line in text.splitlines())


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", range(int(os.environ.get("GOALWARD_PROGRAMS", "8"))))
def test_engines_agree(seed):
    source = PROGRAM.format(body=indented(block(random.Random(seed), 3, 6), 2))
    problem = module(source)
    found = [summary(problem, engine=engine, node_limit=400) for engine in ("python", "native")]
    assert found[0] == found[1], source
