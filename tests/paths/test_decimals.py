from decimal import Decimal
from fractions import Fraction

import pytest

import goalward as gw

FARES = {
    "S": {"A": Decimal("1.10"), "B": Decimal("4.20")},
    "A": {"B": Decimal("1.30")},
    "B": {"G": Decimal("5.00")},
}


@pytest.mark.parametrize("estimate", [0, 0.5, Fraction(1, 3), Decimal("0.5")])
@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        ("idastar", {}),
        ("astar", {"weight": 1.5}),
        ("astar", {"g_weight": 1.5}),
        ("anytime-astar", {"weight": Fraction(3, 2)}),
    ],
)
def test_decimal_costs_go_with_any_weight_and_estimate(estimate, algorithm, options):
    problem = gw.Problem(
        start="S", goal="G", successors=FARES, heuristic=dict.fromkeys("SAB", estimate)
    )
    result = gw.solve(problem, algorithm, **options)
    assert isinstance(result.cost, Decimal) and repr(result.cost) == "Decimal('7.40')"
