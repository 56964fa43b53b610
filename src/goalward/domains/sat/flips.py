"""WalkSAT and probSAT: pick a false clause, and flip one of its variables.

Both choose by a variable's *break* count, the clauses that it alone makes true. Each clause has one
word, with its number of true literals in the low bits and the XOR of their variables above. When
that number is 1 the XOR is the variable itself, so the counts are kept up to date without reading
any clause, and without a branch that depends on one.

probsat+ is greedier than probSAT, and makes up for it by seldom choosing the clause's *breaker*,
the variable whose flip made it false, as that would only step back. It takes false clauses in turn.

A literal's *code* is twice its variable, plus one if it is negated.
"""

from __future__ import annotations

from array import array
from functools import cache

from goalward.bits import select
from goalward.core.driver import EXHAUSTED, FOUND, PAUSED
from goalward.domains.sat.formula import Formula
from goalward.local.chance import Dice
from goalward.local.kernels import Walker
from goalward.native import memory
from goalward.native.structs import out_of_line

_MOST_BREAKS = 63
# By clause length: probSAT's bases as Balint and Schöning tuned them, and WalkSAT's noise.
_BASES = {4: 2.85, 5: 3.7, 6: 5.1, 7: 5.4}
_NOISES = {3: 0.567, 4: 0.39, 5: 0.25, 6: 0.17, 7: 0.12}
_EPS, _POWER = 0.9, 2.06
# For probsat+, on clauses of three and on longer ones: the power to which probSAT's weights are
# raised, and the factor for a clause's breaker.
_GREED_OF_THREE, _GREED_OF_MORE = (1.9, 0.27), (1.2, 0.7)


@cache
def _weights(length: int, is_plus: bool) -> bytes:
    """The liking for a flip, under 2**20: at twice its breaks, or one further for the breaker."""
    greed, liking = (1, 1) if not is_plus else _GREED_OF_THREE if length == 3 else _GREED_OF_MORE
    weights = array("i")
    for breaks in range(_MOST_BREAKS + 1):
        share = (1 + breaks / _EPS) ** -_POWER if length == 3 else _BASES[length] ** -breaks
        weights.extend(int(share**greed * factor * (2**20 - 2)) + 1 for factor in (1, liking))
    return weights.tobytes()


class Assignment(Walker):
    """The cost is the number of false clauses, which are the first so many of `false`."""

    def __init__(self, formula: Formula, algorithm: str, seed: int | None) -> None:
        self.given = memoryview(array("i", formula.literals))
        variables, size, count = formula.variables, len(self.given), formula.literals.count(0)
        self.variables, self.dice = variables, Dice(seed)
        self.is_walksat, self.is_plus = algorithm == "walksat", algorithm == "probsat+"
        self.starts, self.members = memory.zeros("i", count + 1), memory.zeros("i", size)
        self.firsts, self.uses = memory.zeros("i", 2 * variables + 4), memory.zeros("i", size)
        self.seen_in = memory.zeros("i", 2 * variables + 2)
        self.shift = variables.bit_length()
        self.words = memory.zeros("i" if 2 * self.shift < 32 else "q", count)
        self.breaks = memory.zeros("i", 1 << self.shift)
        self.false, self.places = memory.zeros("i", count + 1), memory.zeros("i", count)
        self.made, self.breakers = memory.zeros("i", count + 1), memory.zeros("i", count)
        self.values, self.best = memory.zeros("B", variables + 1), memory.zeros("B", variables + 1)
        self.log = memory.zeros("i", variables // 16 + 2)
        length = min(max(round(size / max(count, 1)) - 1, 3), 7)
        self.weights = memory.view(bytearray(_weights(length, self.is_plus)), "i")
        self.noise = int(_NOISES[length] * 2**32)
        self.clauses = self.logged = self.steps = self.tried = self.cost = self.best_cost = 0
        self.is_ready = self.has_empty_clause = False

    @out_of_line
    def copy_clauses(self) -> None:
        """Leave out repeated literals and clauses that are always true, and count the uses."""
        size, number, is_trivial = 0, 1, False
        for literal in self.given:
            code = 2 * abs(literal) + int(literal < 0)
            if literal == 0:
                self.has_empty_clause |= size == self.starts[self.clauses]
                size = self.starts[self.clauses] if is_trivial else size
                self.clauses += int(not is_trivial)
                self.starts[self.clauses], number, is_trivial = size, number + 1, False
            elif self.seen_in[code] != number:
                is_trivial |= self.seen_in[code ^ 1] == number
                self.seen_in[code], self.members[size] = number, code
                size += 1
        for code in self.members[:size]:
            self.firsts[code + 2] += 1

    @out_of_line
    def begin(self) -> None:
        """List the clauses of each literal, and give each variable the sign that it mostly has."""
        for variable in range(1, self.variables + 1):
            lead = self.firsts[2 * variable + 2] - self.firsts[2 * variable + 3]
            self.values[variable] = self.best[variable] = int(lead + self.dice.below(4) >= 2)
        for code in range(1, len(self.firsts)):
            self.firsts[code] += self.firsts[code - 1]
        for clause in range(self.clauses):
            count = owners = 0
            for at in range(self.starts[clause], self.starts[clause + 1]):
                code = self.members[at]
                self.uses[self.firsts[code + 1]] = clause
                self.firsts[code + 1] += 1
                self.members[at] = code >> 1
                if self.values[code >> 1] != code & 1:
                    count, owners = count + 1, owners ^ (code >> 1)
            self.words[clause] = owners << self.shift | count
            self.breaks[owners] += int(count == 1)
            self.false[self.cost], self.places[clause] = clause, self.cost
            self.cost += int(count == 0)
        self.best_cost, self.is_ready = self.cost, True

    def weight(self, variable: int, breaker: int) -> int:
        breaks = min(self.breaks[variable], _MOST_BREAKS)
        return int(self.weights[2 * breaks + int(variable == breaker)])

    def by_probability(self, first: int, stop: int, breaker: int) -> int:
        """probSAT: each variable with a chance that falls with its break count."""
        if stop - first == 3:
            a, b, c = self.members[first], self.members[first + 1], self.members[first + 2]
            low = self.weight(a, breaker)
            middle = low + self.weight(b, breaker)
            mark = self.dice.below(middle + self.weight(c, breaker))
            return select(mark < low, a, select(mark < middle, b, c))  # type: ignore[no-any-return]
        total = 0
        for variable in self.members[first:stop]:
            total += self.weight(variable, breaker)
        mark, at = int(self.dice.fraction() * total), first
        for variable in self.members[first : stop - 1]:
            mark -= self.weight(variable, breaker)
            at += int(mark >= 0)
        return int(self.members[at])

    def by_noise(self, first: int, stop: int) -> int:
        """WalkSAT: a flip that breaks nothing; or else by chance any, or one that breaks least."""
        least, chosen = 1 << 62, 0
        for variable in self.members[first:stop]:
            key = self.breaks[variable] << 16 | self.dice.roll() >> 16
            chosen, least = select(key < least, variable, chosen), min(key, least)
        other = self.members[first + self.dice.below(stop - first)]
        return int(select((least >> 16 > 0) & (self.dice.roll() < self.noise), other, chosen))

    def flip(self, variable: int) -> None:
        shift, words, breaks = self.shift, self.words, self.breaks
        mask, own, cost, made = (1 << shift) - 1, variable << shift, self.cost, 0
        rising = 2 * variable + self.values[variable]
        self.values[variable] ^= 1
        # Each list is written at its end whether or not it is to grow.
        for clause in self.uses[self.firsts[rising] : self.firsts[rising + 1]]:
            word = words[clause]
            words[clause] = (word ^ own) + 1
            breaks[word >> shift] -= int(word & mask == 1)
            self.made[made] = clause
            made += int(word == 0)
        for clause in self.uses[self.firsts[rising ^ 1] : self.firsts[(rising ^ 1) + 1]]:
            word = (words[clause] ^ own) - 1
            words[clause] = word
            breaks[word >> shift] += int(word & mask == 1)
            self.false[cost] = clause
            cost += int(word == 0)
        for at in range(self.cost, cost):
            self.places[self.false[at]], self.breakers[self.false[at]] = at, variable
        for clause in self.made[:made]:
            cost -= 1
            place, last = self.places[clause], self.false[cost]
            self.false[place], self.places[last] = last, place
        breaks[variable], self.cost = made, cost

    def keep_if_best(self, variable: int) -> None:
        """The best assignment catches up by a log of flips, or by a copy if the log ran over."""
        self.log[self.logged] = variable
        self.logged = min(self.logged + 1, len(self.log) - 1)
        if self.cost < self.best_cost:
            if self.logged == len(self.log) - 1:
                self.best[0 : len(self.best)] = self.values[0 : len(self.best)]
            else:
                for flipped in self.log[: self.logged]:
                    self.best[flipped] ^= 1
            self.best_cost, self.logged = self.cost, 0

    def snapshot(self) -> list[int]:
        return signed(self.values[1:].tolist())


def signed(values: list[int]) -> list[int]:
    """Truth values as literals."""
    return [variable if value else -variable for variable, value in enumerate(values, 1)]


def walk(state: Assignment, until: int) -> int:
    if not state.is_ready:
        state.copy_clauses()
        state.begin()
    if state.has_empty_clause:
        return EXHAUSTED
    while state.cost > 0:
        if state.steps >= until:
            return PAUSED
        state.steps += 1
        at = state.steps % state.cost if state.is_plus else state.dice.below(state.cost)
        clause = state.false[at]
        first, stop = state.starts[clause], state.starts[clause + 1]
        state.tried += stop - first
        if state.is_walksat:
            variable = state.by_noise(first, stop)
        else:
            variable = state.by_probability(first, stop, state.breakers[clause])
        state.flip(variable)
        state.keep_if_best(variable)
    return FOUND
