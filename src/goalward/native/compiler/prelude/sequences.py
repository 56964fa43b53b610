"""What tuples, lists and strings share: searching, ordering, and reducing to one value."""

# ruff: noqa: SIM110
from __future__ import annotations

import bisect
import math
import sys
from collections import deque
from typing import Any

from .primitives import (
    Missing,
    as_bytes,
    count_words,
    forbid_tie,
    is_fixed,
    is_float,
    is_numpy,
    is_scrambled,
    may_count_words,
    refuse,
    require,
    same,
    slice_range,
    tally,
    unscrambled,
)
from .registry import replaces, replaces_starred

_SUM_IS_COMPENSATED = sys.version_info >= (3, 12)


def contains(items: Any, wanted: Any) -> bool:
    for item in items:
        if same(item, wanted):
            return True
    return False


def contains_word(items: Any, wanted: Any) -> bool:
    """To look at every item of a short sequence is quicker than a branch that is hard to guess."""
    return count(items, wanted) > 0 if len(items) <= 64 else contains(items, wanted)


def in_range(numbers: Any, number: Any) -> Any:
    if numbers.step == 1:
        return numbers.start <= number < numbers.stop
    inside = numbers.start <= number < numbers.stop
    if numbers.step < 0:
        inside = numbers.stop < number <= numbers.start
    return inside and (number - numbers.start) % numbers.step == 0


def less(first: Any, second: Any, or_equal: bool) -> Any:
    if is_fixed(first) and is_fixed(second):
        if not len(first) or not len(second):
            return len(first) < len(second) + or_equal
        if same(first[0], second[0]):
            return less(first[1:], second[1:], or_equal)
        return first[0] <= second[0] if or_equal else first[0] < second[0]
    for place in range(min(len(first), len(second))):
        ours, theirs = first[place], second[place]
        if not same(ours, theirs):
            return ours <= theirs if or_equal else ours < theirs
    return len(first) < len(second) + or_equal


@replaces(tuple.index, list.index, deque.index, range.index)
def index(items: Any, wanted: Any, start: Any = None, stop: Any = None, /) -> Any:
    if start is None:
        for place, item in enumerate(items):
            if same(item, wanted):
                return place
    else:
        for place in slice_range(len(items), start, stop, None):
            if same(items[place], wanted):
                return place
    raise ValueError


@replaces(tuple.count, list.count, deque.count, range.count)
def count(items: Any, wanted: Any, /) -> Any:
    given, total = unscrambled(items), 0
    if may_count_words(given, wanted):
        return count_words(given, wanted)
    for item in given:
        total = tally(total, same(item, wanted))
    return total


def byte(number: Any) -> Any:
    if not isinstance(number, int):
        refuse("this use of bytes")
    require(0 <= number < 256)
    return int(number)


@replaces(bytes)
def bytes_(items: Any, /) -> Any:
    require(not isinstance(items, int) or items >= 0)
    return as_bytes([0] * items if isinstance(items, int) else [byte(item) for item in items])


@replaces(bytes.index)
def index_of_byte(items: Any, wanted: Any, /) -> Any:
    return index(items, byte(wanted))


@replaces(bytes.count)
def count_of_byte(items: Any, wanted: Any, /) -> Any:
    return count(items, byte(wanted))


@replaces(any)
def any_(items: Any, /) -> bool:
    for item in items:
        if item:
            return True
    return False


@replaces(all)
def all_(items: Any, /) -> bool:
    for item in items:
        if not item:
            return False
    return True


@replaces(sum)
def sum_(items: Any, /, start: Any = 0) -> Any:
    if isinstance(start, str):
        raise TypeError
    if _SUM_IS_COMPENSATED:
        return _compensated_sum(items, start)
    for item in items:
        start = start + item
    return start


def _compensated_sum(items: Any, total: Any) -> Any:
    """Since Python 3.12, `sum` carries along what each addition of two floats loses."""
    floats, lost = [], 0.0
    for item in items:
        if is_float(item) and not is_numpy(item):
            floats.append(item)
        else:
            total = total + item
    for item in unscrambled(floats):
        larger, smaller = (total, item) if abs(total) >= abs(item) else (item, total)
        total = total + item
        lost += (larger - total) + smaller
    return total + lost if is_float(total) and lost and math.isfinite(lost) else total


@replaces(math.prod)
def prod(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


@replaces(min)
def min_(first: Any, /, *rest: Any, key: Any = None, default: Any = Missing) -> Any:
    items = (first, *rest) if rest else first
    if key is not None:
        return _by_key(items, key, default, False)
    least: Any = Missing
    for item in items:
        if least is Missing or item < least:
            least = item
    return least if least is not Missing else _default(default)


@replaces(max)
def max_(first: Any, /, *rest: Any, key: Any = None, default: Any = Missing) -> Any:
    items = (first, *rest) if rest else first
    if key is not None:
        return _by_key(items, key, default, True)
    most: Any = Missing
    for item in items:
        if most is Missing or item > most:
            most = item
    return most if most is not Missing else _default(default)


@replaces_starred(min)
def min_of_starred(items: Any, *, key: Any = None) -> Any:
    require(len(items) > 1)
    return min(items, key=key)


@replaces_starred(max)
def max_of_starred(items: Any, *, key: Any = None) -> Any:
    require(len(items) > 1)
    return max(items, key=key)


def _by_key(items: Any, key: Any, default: Any, greatest: bool) -> Any:
    best: Any = Missing
    given, is_tied = tuple(items), False
    for item in unscrambled(given):
        rank = key(item)
        if best is Missing or (rank > best[0] if greatest else rank < best[0]):
            best, is_tied = (rank, item), False
        elif is_scrambled(given):
            is_tied = is_tied or not (rank < best[0] or rank > best[0] or same(item, best[1]))
    forbid_tie(is_tied)
    return best[1] if best is not Missing else _default(default)


def _default(default: Any) -> Any:
    if default is Missing:
        raise ValueError
    return default


@replaces(bisect.bisect_left)
def bisect_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> Any:
    return _bisect(a, lo, hi, key, lambda item: item < x)


@replaces(bisect.bisect_right)
def bisect_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> Any:
    return _bisect(a, lo, hi, key, lambda item: not x < item)


def _bisect(items: Any, low: int, high: Any, key: Any, is_before: Any) -> int:
    if isinstance(items, dict):
        refuse("bisecting a dict")
    high = len(items) if high is None else high
    require(low >= 0 and high >= 0)
    while low < high:
        middle = (low + high) // 2
        if is_before(items[middle] if key is None else key(items[middle])):
            low = middle + 1
        else:
            high = middle
    return low


@replaces(bisect.insort_right)
def insort(a: Any, x: Any) -> None:
    a.insert(bisect.bisect_right(a, x), x)
