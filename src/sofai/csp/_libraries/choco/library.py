"""PyChoco behind the interface of a library."""

from sofai.csp._child.choco.settings import SETTINGS
from sofai.csp._libraries.choco import checks, failures, prompt
from sofai.csp._libraries.choco.traps import TRAPS
from sofai.csp._libraries.interface import COMMON_TRAPS, Library


class PyChoco(Library):
    name = "pychoco"
    title = "PyChoco"
    module = "pychoco"
    extra = "csp"

    rules = prompt.RULES
    examples = prompt.EXAMPLES
    enumeration_rule = prompt.ENUMERATION_RULE
    speed_advice = prompt.SPEED_ADVICE
    traps = COMMON_TRAPS | TRAPS
    settings = tuple(SETTINGS)
    proving_setting = "clause-learning"

    api_sheet = staticmethod(prompt.api_sheet)
    check = staticmethod(checks.check)
    exception_fault = staticmethod(failures.exception_fault)
    abort_fault = staticmethod(failures.abort_fault)
