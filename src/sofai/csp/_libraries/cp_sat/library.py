"""CP-SAT behind the interface of a library. It needs no settings, as it has its own portfolio."""

from sofai.csp._libraries.cp_sat import checks, failures, prompt
from sofai.csp._libraries.cp_sat.traps import TRAPS
from sofai.csp._libraries.interface import COMMON_TRAPS, Library


class CpSat(Library):
    name = "cp-sat"
    title = "CP-SAT"
    module = "ortools"
    extra = "cp-sat"

    rules = prompt.RULES
    examples = prompt.EXAMPLES
    enumeration_rule = prompt.ENUMERATION_RULE
    speed_advice = prompt.SPEED_ADVICE
    traps = COMMON_TRAPS | TRAPS

    api_sheet = staticmethod(prompt.api_sheet)
    check = staticmethod(checks.check)
    exception_fault = staticmethod(failures.exception_fault)
    abort_fault = staticmethod(failures.abort_fault)
