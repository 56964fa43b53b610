import math

from support import python

from goalward.native.kernels import bind
from goalward.native.memory import buffer_of, zeros
from goalward.native.structs import Struct

STEPS = (3, 5, 8)
BESIDE_NUMBA = """
import sys
from goalward.native.kernels import bind
from goalward.native.structs import Struct

def clamp(struct, n):
    return int(min(max(n, 0), 9.5)) + (n in (1, 2))

assert bind(clamp, Struct(), native=True)(12) == 9
assert "numba.np.arraymath" not in sys.modules

import numba, numpy
assert numba.njit(lambda a: min(a) + max(a.sum(), 1))(numpy.arange(2, 5)) == 11
assert bind(lambda struct, n: max(n, 4), Struct(), native=True)(3) == 4
"""


class Numbers(Struct):
    def __init__(self, values):
        self.values, self.out = buffer_of("d", values), zeros("d", 6 * len(values))


def built_ins(numbers):
    for i, x in enumerate(numbers.values):
        out = numbers.out[6 * i : 6 * i + 6]
        out[0], out[1] = min(x, i), max(i, x, -x)
        out[2] = int(min(4.5, max(-4.5, x))) + int(i > 2)
        out[3] = STEPS[i % 3] + (i in STEPS) + i**2
        out[4] = math.floor(min(7.0, abs(x)))
        out[5] = bool(i) + min(i > 1, i > 3)


def test_built_ins_agree_between_engines():
    outputs = []
    for native in (False, True):
        numbers = Numbers([-2.7, 0.0, 3.9, math.inf, math.nan, -math.inf, 1.0])
        bind(built_ins, numbers, native=native)()
        outputs.append(repr(numbers.out.tolist()))
    assert outputs[0] == outputs[1]


def test_little_of_numba_is_loaded_and_the_rest_still_works(tmp_path):
    ran = python("-c", BESIDE_NUMBA, GOALWARD_CACHE=str(tmp_path))
    assert ran.returncode == 0, ran.stderr
