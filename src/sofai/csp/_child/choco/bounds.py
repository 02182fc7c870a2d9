"""Whether `%` or `**` has lost values. PyChoco bounds their results by the end points alone."""

from typing import Any

# Up to this width a domain's values are tried one by one. A wider one is sampled.
_WIDEST_LISTED = 1000


def remainder_loses_values(result: Any, dividend: Any, divisor: Any) -> bool:
    lowest, highest = result.get_lb(), result.get_ub()
    values = _values(dividend)
    is_sample = dividend.get_ub() - dividend.get_lb() > _WIDEST_LISTED
    for modulus in [divisor] if isinstance(divisor, int) else _values(divisor):
        if modulus == 0:
            continue
        # The extremes lie on either side of a multiple.
        multiple = (values[0] // modulus + 1) * modulus
        extremes = [multiple - 1, multiple] if is_sample and multiple <= values[-1] else []
        if any(not lowest <= _remainder(value, modulus) <= highest for value in values + extremes):
            return True
    return False


def power_loses_values(result: Any, base: Any, exponent: int) -> bool:
    lowest = result.get_lb()
    return any(value**exponent < lowest for value in _values(base))


def _remainder(value: int, modulus: int) -> int:
    """As in Java, it has the sign of the dividend."""
    size = abs(value) % abs(modulus)
    return -size if value < 0 else size


def _values(variable: Any) -> list[int]:
    """A variable's values in order. Of a wide domain, only the ends and zero."""
    lowest, highest = variable.get_lb(), variable.get_ub()
    if highest - lowest > _WIDEST_LISTED:
        return [lowest, 0, highest] if lowest < 0 < highest else [lowest, highest]
    if variable.has_enumerated_domain():
        return sorted(variable.get_domain_values())
    return list(range(lowest, highest + 1))
