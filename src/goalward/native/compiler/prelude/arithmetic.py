"""`math`, and the built-in functions of numbers."""

from __future__ import annotations

import math
from typing import Any

from .primitives import c_math, is_float, is_numpy, refuse, require
from .registry import REPLACEMENTS, replaces, replaces_starred


def wrapped(number: int, size: int) -> int:
    """`number % size`, for a number that is seldom past `size`."""
    if 0 < number <= size:
        return 0 if number == size else number
    return number % size


@replaces(math.isfinite)
def isfinite(x: Any, /) -> Any:
    return abs(_real(x)) < 1e999


@replaces(math.isinf)
def isinf(x: Any, /) -> Any:
    return abs(_real(x)) == 1e999


@replaces(math.isnan)
def isnan(x: Any, /) -> Any:
    return _real(x) != _real(x)


def _real(x: Any) -> Any:
    if isinstance(x, str):
        raise TypeError
    return float(x)


def _finite(x: Any) -> Any:
    """A result that is not finite may be an exception in Python, which is left to say."""
    require(isfinite(x))
    return x


REPLACEMENTS.update(
    {
        math.sqrt: lambda x, /: _finite(c_math("llvm.sqrt.f64", x)),
        math.exp: lambda x, /: _finite(c_math("exp", x)),
        math.log2: lambda x, /: _finite(c_math("log2", x)),
        math.log10: lambda x, /: _finite(c_math("log10", x)),
        math.log1p: lambda x, /: _finite(c_math("log1p", x)),
        math.sin: lambda x, /: _finite(c_math("sin", x)),
        math.cos: lambda x, /: _finite(c_math("cos", x)),
        math.tan: lambda x, /: _finite(c_math("tan", x)),
        math.asin: lambda x, /: _finite(c_math("asin", x)),
        math.acos: lambda x, /: _finite(c_math("acos", x)),
        math.atan: lambda x, /: _finite(c_math("atan", x)),
        math.sinh: lambda x, /: _finite(c_math("sinh", x)),
        math.cosh: lambda x, /: _finite(c_math("cosh", x)),
        math.tanh: lambda x, /: _finite(c_math("tanh", x)),
        math.atan2: lambda y, x, /: _finite(c_math("atan2", y, x)),
        math.pow: lambda x, y, /: _finite(c_math("llvm.pow.f64", x, y)),
        math.fmod: lambda x, y, /: _finite(c_math("fmod", x, y)),
        math.fabs: lambda x, /: c_math("llvm.fabs.f64", x),
        math.copysign: lambda x, y, /: c_math("llvm.copysign.f64", x, y),
        math.radians: lambda x, /: _real(x) * (math.pi / 180),
        math.degrees: lambda x, /: _real(x) * (180 / math.pi),
        math.floor: lambda x, /: int(c_math("llvm.floor.f64", x) if is_float(x) else x + 0),
        math.ceil: lambda x, /: int(c_math("llvm.ceil.f64", x) if is_float(x) else x + 0),
        divmod: lambda x, y, /: (x // y, x % y),
        complex.conjugate: lambda z, /: complex(z.real, -z.imag),
        float.is_integer: lambda x, /: isfinite(x) and c_math("llvm.floor.f64", x) == x,
    }
)


@replaces(math.log)
def log(x: Any, base: Any = None, /) -> Any:
    natural = _finite(c_math("log", x))
    return natural if base is None else natural / _finite(c_math("log", base))


@replaces(math.hypot)
def hypot(*sides: Any) -> Any:
    return hypot_of_starred(sides)


@replaces_starred(math.hypot)
def hypot_of_starred(sides: Any) -> Any:
    total = 0.0
    for side in sides:
        length = _real(side)
        require(length == 0 or abs(length) > 1e-150)
        total += length * length
    return math.sqrt(total)


@replaces(math.dist)
def dist(p: Any, q: Any, /) -> Any:
    return hypot_of_starred(_real(a) - _real(b) for a, b in zip(p, q, strict=True))


@replaces(math.isclose)
def isclose(a: Any, b: Any, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> Any:
    require(rel_tol >= 0 and abs_tol >= 0)
    x, y = _finite(_real(a)), _finite(_real(b))
    return abs(x - y) <= max(rel_tol * max(abs(x), abs(y)), abs_tol)


@replaces(round)
def round_(number: Any, ndigits: Any = None) -> Any:
    if not is_float(number):
        require(ndigits is None or ndigits >= 0)
        return _whole(number) if ndigits is None else number + 0
    if ndigits is None:
        return int(c_math("llvm.roundeven.f64", number))
    require(0 <= ndigits <= 15)
    scale = float(10**ndigits)
    scaled = number * scale
    nearest = c_math("llvm.roundeven.f64", scaled)
    # Near a tie, only the exact decimal digits can decide.
    require(abs(scaled) < 1e12 and abs(scaled - nearest) < 0.499)
    return number * 0 + nearest / scale if is_numpy(number) else nearest / scale


def _whole(number: Any) -> Any:
    return range(number).stop


@replaces(pow)
def pow_(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return base**exp
    require(exp >= 0 and not (is_numpy(base) or is_numpy(exp) or is_numpy(mod)) and mod != 0)
    result, square, left = 1 % _whole(mod), _whole(base) % mod, _whole(exp)
    while left:
        if left & 1:
            result = result * square % mod
        square, left = square * square % mod, left >> 1
    return result


@replaces(math.gcd)
def gcd(*numbers: Any) -> Any:
    return gcd_of_starred(numbers)


@replaces_starred(math.gcd)
def gcd_of_starred(numbers: Any) -> Any:
    common = 0
    for number in numbers:
        other = abs(_whole(number))
        while other:
            common, other = other, common % other
    return common


@replaces(math.lcm)
def lcm(*numbers: Any) -> Any:
    return lcm_of_starred(numbers)


@replaces_starred(math.lcm)
def lcm_of_starred(numbers: Any) -> Any:
    common = 1
    for number in numbers:
        common = common // (gcd(common, number) or 1) * abs(_whole(number))
    return common


@replaces(math.isqrt)
def isqrt(n: Any, /) -> Any:
    root = int(math.sqrt(_whole(n)))
    return root - (root * root > _whole(n))


@replaces(math.factorial)
def factorial(n: Any, /) -> Any:
    return perm(n)


@replaces(math.perm)
def perm(n: Any, k: Any = None, /) -> Any:
    taken = _whole(n if k is None else k)
    require(n >= 0 and taken >= 0)
    return math.prod(range(n, n - taken, -1)) if taken <= n else 0


@replaces(math.comb)
def comb(n: Any, k: Any, /) -> Any:
    require(n >= 0 and k >= 0)
    ways = int(k <= n)
    for taken in range(min(k, n - k)):
        ways = ways * (_whole(n) - taken) // (taken + 1)
    return ways


@replaces_starred(complex)
def complex_of_starred(parts: Any) -> Any:
    require(len(parts) == 2)
    return complex(parts[0], parts[1])


def complex_quotient(first: Any, second: Any) -> Any:
    """Smith's method, as in CPython."""
    top, bottom = complex(first), complex(second)
    require(bottom and isfinite(abs(top) + abs(bottom)))
    if abs(bottom.real) >= abs(bottom.imag):
        ratio = bottom.imag / bottom.real
        scale = bottom.real + bottom.imag * ratio
        return complex((top.real + top.imag * ratio) / scale, (top.imag - top.real * ratio) / scale)
    ratio = bottom.real / bottom.imag
    scale = bottom.real * ratio + bottom.imag
    return complex((top.real * ratio + top.imag) / scale, (top.imag * ratio - top.real) / scale)


def complex_power(base: Any, exponent: Any) -> Any:
    if not isinstance(exponent, int):
        refuse("a complex power other than a whole one")
    require(abs(exponent) <= 100)
    result, square, left = 1 + 0j, base, abs(exponent)
    while left:
        if left & 1:
            result *= square
        square, left = square * square, left >> 1
    _finite(abs(result))
    return result if exponent > 0 else 1 / result
