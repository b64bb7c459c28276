"""The decimal digits that Redis prints for a double.

It uses Loitsch's Grisu2, which works in 64-bit integers. The digits always read back as the same
double, but now and then they are not the shortest that would, so Python's repr cannot stand in:
Redis prints 1e23 as 99999999999999990000000.
"""

import math
from functools import cache

_BITS = 64
_SMALLEST_EXPONENT = -1074
_FIRST_POWER, _POWER_STEP = -348, 8  # the powers of ten that the method knows


def decimal_digits(value: float) -> tuple[str, int]:
    """For a positive, finite value: its digits, and the power of ten of the last one."""
    low, middle, high, exponent = _neighbourhood(value)
    power, factor, shift = _scaling(exponent)
    low, middle, high = ((n * factor + 2 ** (_BITS - 1)) >> _BITS for n in (low, middle, high))
    low, high = low + 1, high - 1  # inwards, since the products are rounded

    # Take digits of the upper end, until cutting the rest off stays within the neighbourhood.
    place = len(str(high >> shift)) - 1
    unit = 10**place << shift
    while high % unit > high - low:
        place -= 1
        if place >= 0:
            unit //= 10
        else:
            low, middle, high = low * 10, middle * 10, high * 10
    # Then lower the last digit for as long as that comes closer to the value.
    digits = high // unit
    while (digits - 1) * unit >= low and 2 * (digits * unit - middle) > unit:
        digits -= 1
    return str(digits), place - power


def _neighbourhood(value: float) -> tuple[int, int, int, int]:
    """The value between the points half way to its neighbours, as multiples of a power of two."""
    exponent = max(math.frexp(value)[1] - 53, _SMALLEST_EXPONENT)
    mantissa = int(math.ldexp(value, -exponent))
    low, middle, high = (
        4 * mantissa - (1 if mantissa == 2**52 else 2),
        4 * mantissa,
        4 * mantissa + 2,
    )
    spare = _BITS - high.bit_length()
    return low << spare, middle << spare, high << spare, exponent - 2 - spare


@cache
def _scaling(exponent: int) -> tuple[int, int, int]:
    """A power of ten that leaves 32 to 60 bits after the point, its 64 bits, and that count."""
    from fractions import Fraction  # slow to load, and seldom needed

    guess = int(-(exponent + 87) * math.log10(2))
    power = guess - (guess - _FIRST_POWER) % _POWER_STEP
    while True:
        twos = math.floor(power * math.log2(10)) + 1 - _BITS
        shift = -(exponent + twos + _BITS)
        if 32 <= shift <= 60:
            return power, round(Fraction(10) ** power / Fraction(2) ** twos), shift
        power += _POWER_STEP if shift > 60 else -_POWER_STEP
