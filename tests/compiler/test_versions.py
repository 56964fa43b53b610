"""What newer Pythons add, and what IPython does to a cell."""

import sys

import pytest
from compiler.compiling import module, rescues, summary

import goalward as gw


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs Python 3.15")
@pytest.mark.parametrize(
    "expression",
    [
        "tuple([*(n + k, n * k) for k in (1, 2)])",
        "tuple([*range(k) for k in range(n) if k % 2])",
        "len({*(n % 2, k) for k in (1, 2)})",
        "sum(*[k] * n for k in (1, 2))",
    ],
)
def test_unpacking_in_a_comprehension(expression):
    assert rescues(module(f"def f(n): return {expression}").f, [(n,) for n in range(6)]) == []


@pytest.mark.skipif(sys.version_info < (3, 14), reason="needs Python 3.14")
def test_annotations_that_cannot_be_evaluated():
    source = """
        from typing import NamedTuple
        class Count(NamedTuple):
            n: Absent
        def added(a: Absent, b): return a + b
        def f(n): return added(*list(Count(n) + (1,)))
    """
    assert rescues(module(source).f, [(1,), (2,)]) == []


def test_a_function_from_a_timed_cell_compiles():
    old, cell = (f"def neighbors(n):\n    return n + 1, {k} * n\n" for k in (2, 3))
    names = {"_ih": [f"get_ipython().run_cell_magic('time', '', {one!r})" for one in (cell, old)]}
    exec(compile(cell, "<timed exec>", "exec"), names)
    problem = gw.Problem(start=1, goal=99, neighbors=names["neighbors"])
    assert summary(problem, engine="native") == summary(problem, engine="python")
