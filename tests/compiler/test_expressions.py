"""Every supported operation, on awkward values, against the interpreter."""

# ruff: noqa: E501
import random

import pytest
from compiler.compiling import module, rescues

from goalward import CompileError

PREAMBLE = """
import bisect, copy, heapq, math, operator
from collections import Counter, defaultdict, deque, namedtuple
from dataclasses import dataclass, field, replace
from enum import Enum, Flag, IntEnum
from functools import partial, reduce
from itertools import *
from typing import NamedTuple
import numpy as np

class Point(NamedTuple):
    x: int
    y: int = 7
    def __add__(self, other): return Point(self.x + other[0], self.y + other[1])
    @property
    def size(self): return abs(self.x) + abs(self.y)

@dataclass(frozen=True, order=True)
class Box:
    width: int
    label: str = "box"
    inside: frozenset = field(default_factory=frozenset)
    def grown(self, by): return replace(self, width=self.width + by)

class Turn(Enum):
    LEFT = (0, -1)
    RIGHT = (0, 1)
    def other(self): return Turn.LEFT if self is Turn.RIGHT else Turn.RIGHT

class Level(IntEnum):
    LOW, MIDDLE, HIGH = range(3)

Keys = Flag("Keys", "RED GREEN BLUE")

class Town:
    def __init__(self, name, toll): self.name, self.toll, self.roads = name, toll, []
TOWNS = [Town(f"town {n}", n * n) for n in range(5)]
for n, town in enumerate(TOWNS): town.roads += [TOWNS[n - 1], Town("hamlet", 0.5)]

Pair = namedtuple("Pair", "left right")
ROWS = ["#.a", "B.#", "é→ "]
SETTINGS = {"size": 3, "rows": ROWS, "name": "maze"}
ROADS = defaultdict(list, {0: [1, 2], 1: [(3, "x")]})
CELLS = {(x, y): x * y for x in range(-3, 9) for y in range(9) if (x + y) % 5}
SPARSE = {n**5: n for n in range(40)}
WORDS = {"", "a", "ab", "abc", "banana", *map(str, range(90))}
PLANE = {complex(x, y) for x in range(-4, 5) for y in range(-4, 5) if x * y != 2}
MIXED = [1, 2.5, None, "a", (1, 2), True]
MOVES = [lambda n: n + 1, lambda n: n / 2, abs]
HEIGHTS = np.arange(12.0).reshape(3, 4).T
SHADES = np.array([[1, 100], [200, 3]], np.uint8)
COUNTS, OPEN = np.arange(5), np.array([True, False, True])
LETTERS = np.array([list("ab"), list("c#")])
"""

EXPRESSIONS = r"""
a + b, a - b, a * b, -a, ~a, +a, abs(a), a & b, a | b, a ^ b
a // b, a % b, divmod(a, b), a / b
a // 4, a % 4, a // 3, a % -3, a**2, a**3, 2 ** abs(b), a << abs(b), a >> abs(b) * 20
a >> b
a.bit_count(), a.bit_length(), pow(a, abs(b), 7), math.gcd(a, b), math.lcm(a, b, 4)
math.isqrt(a), math.comb(a, 2), math.factorial(a), math.perm(a, 2)
x + y, x - a, x * b, abs(x), -x, x < a, x == a, min(x, y), int(x), float(a), x**2
x / y, x // y, x % y, a // y
round(x), math.floor(x), math.ceil(y), round(a), math.floor(a), round(x / 3, 2), x.is_integer()
math.sqrt(x), x**0.5, math.hypot(a, b), math.dist((a, 0), [0, b])
math.isinf(x), math.isclose(x, y), math.fabs(a), math.exp(x), math.sin(y), math.radians(a)
math.log(x), math.atan2(y, x), math.log(x, 3)
min(a, x), max(a, x), max(0, x) * 2, (a if a else x) + 1
max(a, x)
a and x
min([math.inf, *p]) if b else None
z + a, z * 1j, z * z, -z, z.real, z.imag, z == a, abs(z), z.conjugate(), z / 2j, z**3, bool(z)
z in PLANE, a in PLANE, z + 0.5 in PLANE, complex(a, x)
a < b < 3, a == b != 0, not a, a or b, a and b, (a > 0) + (b > 0), True + a, (a > 0) & (b > 0)
p[a]
p[a:b], p[a:], p[:b], p[::-1], p[1:-1], p[::2], p[a:b:-2], q[a:b], s[a:b], s[::-1]
p[::a]
p + (a,), (a, *p, x), p * b, (a,) * 3, (*s, *q), [*p] + q, q * 2, [0] * a
len(p), len(s), len(q), len(f), len(d), len(range(a, b)), len(range(a, b, -2))
p.index(a)
p.count(a), q.count(b), a in p, x in p, a not in q, s in (c, t), p == tuple(q), p == q
p < tuple(q), q >= [a], (a, s) < (b, t), (a, b) <= (b, a), (a, x) == (x, a), () < p
(a, b, x)[b]
(a, s)[b % 2]
sum(p), sum(q, 0.5), sum(n * n for n in p if n), math.prod(p), any(p), all(q), sum([p, p], ())
min(p), max(q), min(p, key=abs), max(enumerate(p), key=lambda pair: pair[1]), min(s)
min(p, default=None), max((n for n in q if n > a), default=-1), max(a, b, key=lambda n: -n)
sorted(p), sorted(q, reverse=True), sorted(p, key=abs), sorted(s), sorted(f), sorted(d.items())
sorted(p, key=lambda n: n % 2, reverse=True), sorted([s, t, c]), sorted(zip(p, s))
list(reversed(p)), list(enumerate(s, a)), list(zip(p, q, s)), list(map(abs, p)), list(filter(None, p))
list(zip(p, q, strict=True))
tuple(zip(*[p, q])), tuple(zip(*ROWS)), list(map(operator.add, p, q)), list(zip_longest(p, s))
list(zip((n for n in p), (n * 2 for n in q)))
list(range(a, b, 2)), a in range(b), a in range(-9, b, 3), a in range(9, b, -2), x in range(3)
range(a)[b]
[n + m for n in p for m in q if n < m], {n % 3 for n in p}, {n: c for n in p}, [[n] * 2 for n in q]
[m for n in p if (m := n * 2) > a]
next(n for n in p if n > a)
next((n for n in p if n > a), None), next(iter(s), "")
list(product(p, s)), list(product((0, 1), repeat=2)), list(product(q, repeat=b % 3)), list(product(*ROWS))
list(combinations(p, 2)), list(combinations(q, abs(b))), list(combinations_with_replacement(s, 2))
list(permutations(p, 2)), list(permutations(q[:4])), list(permutations(range(4), abs(b)))
list(chain(p, s)), list(chain.from_iterable([p, q])), list(chain(*ROWS)), list(pairwise(p))
list(accumulate(p)), list(accumulate(q, max, initial=0)), list(islice(count(a), 1, 6, 2))
list(takewhile(bool, p)), list(dropwhile(bool, p)), list(compress(s, p)), list(repeat(a, b))
[(k, len(list(g))) for k, g in groupby(s)], list(islice(cycle(p), 5)), list(starmap(max, zip(p, q)))
reduce(operator.xor, p), partial(max, a)(b), operator.itemgetter(0)(q), bisect.bisect(sorted(p), a)
heapq.nsmallest(2, p), copy.copy(q), copy.deepcopy(p)
s + t, c * a, s == t, s < t, c < s, s[a : a + 1] == c, c in s, t in s, c in "abc", s in WORDS
s[a]
ord(c), chr(ord(c) + 1), c.isupper(), c.islower(), c.lower(), c.upper(), c.isdigit(), c.isalpha()
s.isupper(), s.islower(), s.upper(), s.swapcase(), s.isalnum(), s.isspace(), s.capitalize()
s.find(t), s.rfind(c), s.find(c, 0, b), s.count(t), s.count(c), s.startswith(t), s.endswith((c, t))
s.index(c)
s.replace(c, "!"), s.replace("a", ""), s.replace("an", t, 1), s.split(), s.split("a"), s.partition(c)
s.strip(), s.lstrip("b1"), s.rstrip(c), s.zfill(5), s.ljust(4, c), s.rjust(a), s.removeprefix(t)
"".join(sorted(s)), ", ".join([s, t]), c.join(map(str, p)), "".join(reversed(s)), s.translate({97: "bc"})
s.title(), bytes(map(ord, s))[1:] + b"x", 97 in b"abc", bytes(p).count(2), b"a" < bytes(q)
int(c)
int(t), int(t, 16)
str(a), f"{a}-{s}", f"{a:03d}|{b:>4}|{c:^5}|{a:b}", "%d %s" % (a, s), "{}{k}".format(a, k=t), bin(a)
f"{a > 0} {None} {Turn.LEFT} {Level(b % 3).name}", str(a * 1000), f"{a:<3}", "%03d" % a
f | {a}, f - {a}, f & set(p), f ^ set(q), f <= set(p), f > {a}, f == set(p), a in f, x in f
f.union(p, q), f.difference(p), f.intersection(q), f.issubset(p), f.isdisjoint(q), f.issuperset(p)
frozenset(s), set(zip(p, q)), {f, frozenset(p)}, {a, x, True}, a in {1, 2.0}, frozenset().union(*[p, q])
sum(f), max(f, default=0), any(n > a for n in f), {n + 1 for n in f}, len([n for n in f if n])
{frozenset(two) for two in combinations(f, 2)}, set(permutations(f, 2)), tuple(sorted(tuple(f)))
d[a]
d.get(a), d.get(x, 0), a in d, list(d), list(d.values()), list(d.items()), c in d.values(), d == {1: "a"}
d | {a: t}, {**d, 0: x}, dict(zip(s, p)), dict.fromkeys(p, 0), d.keys() & f
dict(Counter(s)), Counter(p)[a], Counter(s).most_common(2)
CELLS[a, b]
CELLS.get((a, x)), (b, a) in CELLS, p in CELLS, Point(a, b) in CELLS, SPARSE.get(a**5), str(a) in WORDS
ROWS[a][b]
SETTINGS["rows"][SETTINGS["size"] - 1], SETTINGS.get(s), ROADS[a], MIXED[a % 6], MOVES[b % 3](a)
MIXED[a % 6] + 1
[isinstance(m, (int, str)) for m in MIXED], MIXED[a % 6] is None, MIXED[a % 6] == 1, bool(MIXED[a % 6])
Point(a) + (b, 1), Point(y=a, x=b).size, Point(a, b)._replace(y=x), tuple(Point(a)), Pair(*p[:2]).right
Box(a).grown(b), Box(a, s) < Box(b, t), Box(a) == Box(b), Box(a, inside=f).inside, Box(a) == (a,)
Turn((0, a)).other().value
[turn.name for turn in Turn], Turn["LEFT"], Level.HIGH - a, Level(b % 3) > 0, "abc"[Level.LOW], len(Turn)
Keys(a % 8) | Keys.RED, ~Keys(b % 8) & Keys.BLUE, Keys.GREEN in Keys(a % 8), bool(Keys(b % 2)), (Keys(a % 8) ^ Keys.RED).value
list(enumerate(p, x)) if a else next(d.values())
CELLS.get((Level.HIGH, Level(b % 3))), sum([0.1] * 10), sum(n / 4 for n in f), round(x / 7, 3)
TOWNS[a].roads[b % 2].toll, TOWNS[a].name, TOWNS[a] is TOWNS[b % 5].roads[0], TOWNS[a] in TOWNS[:2]
float(HEIGHTS[a, b]), float(HEIGHTS[a][b] * 2), HEIGHTS.shape, len(HEIGHTS), HEIGHTS.size
int(COUNTS[a] * b), bool(OPEN[b] and not OPEN[0]), int(sum(COUNTS)), int(SHADES[0, a] + 5), LETTERS[b, a]
HEIGHTS[a : a + 2, 1:].max().item(), bool(OPEN[a:b].any()), bool(np.all(HEIGHTS[:, b % 3])), HEIGHTS[::-1, 0][1].item()
int(SHADES.sum()), COUNTS[a::2].tolist(), int(np.count_nonzero(HEIGHTS[b:])), HEIGHTS.item(a % 4, 1), int(SHADES.min())
float(np.sqrt(x * x)), float(np.hypot(a, b)), int(np.abs(a)), bool(np.isnan(x)), int(np.sign(a)), float(np.maximum(a, x))
list(range(9)[a:b]), list(range(b, 9, 2)[::-1]), list(reversed(d.items())), Point._make(p), complex(*p)
"""

# Python raises nothing in these, but on some inputs only the interpreter can give its answer.
SOMETIMES_INTERPRETED = r"""
a * 2**61 * b % 7
(a << 62) % 7, 2**b
x**y
int(SHADES[a % 2, b % 2] + SHADES[1, 0])
float(HEIGHTS[0, 1] / a)
int(OPEN[a % 3] + OPEN[0])
a * 2**52 == float(a * 2**52), (2**53 + a) / 3
ROWS[a % 3][0].upper()
int(" " * a + "1")
"""


def inputs():
    chance = random.Random(1)

    def ints():
        return [chance.randint(-2, 5) for _ in range(chance.randint(0, 5))]

    floats = [0.0, 1.0, -2.5, 2.5, 0.1, 3.0, 7.75, -1.0]
    texts = ["", "a", "banana", "an", "12", "-7", " Ab c ", "B", "ABC"]
    return [
        (
            *(chance.randint(-4, 5), chance.randint(-3, 4)),
            *(
                chance.choice(floats),
                chance.choice(floats),
                complex(*chance.choices(range(-2, 3), k=2)),
            ),
            *(chance.choice(texts), chance.choice(texts), chance.choice("aB1 n")),
            *(tuple(ints()), ints(), frozenset(ints()), dict(zip(ints(), "abcde", strict=False))),
        )
        for _ in range(150)
    ]


def function_of(expression):
    names = vars(SHARED)
    return module(
        f"def f(a, b, x, y, z, s, t, c, p, q, f, d): f = f | f; return {expression}", **names
    ).f


SHARED, INPUTS = module(PREAMBLE), inputs()


@pytest.mark.parametrize("expression", EXPRESSIONS.strip().splitlines())
def test_expression_is_computed_natively(expression):
    assert rescues(function_of(expression), INPUTS) == []


def test_a_group_that_is_read_after_its_turn_is_not_given_whole():
    function = function_of("[len(list(g)) for k, g in list(groupby(s))]")
    with pytest.raises(CompileError):
        rescues(function, INPUTS)


@pytest.mark.parametrize("expression", SOMETIMES_INTERPRETED.strip().splitlines())
def test_what_cannot_be_exact_is_left_to_the_interpreter(expression):
    assert 0 < len(rescues(function_of(expression), INPUTS)) < len(INPUTS)
