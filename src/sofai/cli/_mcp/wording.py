"""The replies of `sofai serve` as texts that are short enough for a model's context."""

from collections.abc import Iterable, Sequence

from sofai.cli._serve.operations import Reply
from sofai.pddl._check import Finding, with_excerpt

# A result has a few such parts, so none is much over 2,000 tokens.
_PAGE_CHARACTERS = 5000
_LIST_CHARACTERS = 1200
_MESSAGE_CHARACTERS = 1200
_MOST_WARNINGS = 3


def clipped(text: str) -> str:
    return text if len(text) <= _MESSAGE_CHARACTERS else f"{text[:_MESSAGE_CHARACTERS]} ..."


def of_check(reply: Reply, domain: str, problem: str) -> str:
    findings = [Finding(**fields) for fields in reply["findings"]]
    if not findings:
        return "No findings."
    order = ("error", "warning", "note")
    findings.sort(key=lambda finding: order.index(finding.severity))
    lines = [clipped(with_excerpt(finding, domain, problem)) for finding in findings]
    shown = _first_that_fit(lines, _PAGE_CHARACTERS)
    if len(shown) < len(lines):
        shown.append(f"There are {len(lines) - len(shown)} more. Mend these, and check again.")
    return "\n".join(shown)


def takes_pages(reply: Reply) -> bool:
    plan = reply["plan"] or []
    return len(_first_that_fit(plan, _PAGE_CHARACTERS)) < len(plan)


def of_plan(reply: Reply, from_step: int) -> str:
    plan = reply["plan"]
    if plan is None:
        heading = f"No plan: {reply['status']}.\n{clipped(reply['reason'] or '')}"
        return _joined([heading, *_warnings(reply)])
    heading = f"Status: {reply['status']}. Steps: {len(plan)}. Cost: {_number(reply['cost'])}"
    heading += ", which is optimal." if reply["optimal"] else ", not proved optimal."
    page = _first_that_fit(plan[from_step - 1 :], _PAGE_CHARACTERS)
    following = from_step + len(page)
    more = f"For the rest, call again with from_step={following}." if following <= len(plan) else ""
    return _joined([heading, *page, more, _violations(reply), *_warnings(reply)])


def of_verdict(reply: Reply) -> str:
    if reply["valid"]:
        lines = [f"The plan is valid. Its cost is {_number(reply['value'])}.", _violations(reply)]
    else:
        lines = [clipped(f"The plan is invalid. {reply['reason']}")]
        if reply["failed_step"] is not None:
            lines.append(_listed("Goals not reached before that step", reply["unmet_goals"]))
    return _joined([*lines, *_warnings(reply)])


def of_state(reply: Reply, containing: str) -> str:
    def chosen(items: Iterable[str]) -> list[str]:
        return [item for item in items if containing.lower() in item]

    heading = f"Steps taken: {reply['taken']}."
    if reply["reason"]:
        heading += f" The next one fails. {clipped(reply['reason'])}"
    values = [f"{function}={_number(value)}" for function, value in reply["values"].items()]
    running = [f"{step} until {_number(end)}" for step, _, end in reply["running"]]
    reached = "The goal holds once the running steps are over." if running else "The goal holds."
    narrow = ", so narrow the list with `containing`"
    return _joined(
        [
            heading,
            f"Time: {_number(reply['time'])}" if reply["time"] or running else "",
            _listed("Running", running),
            _listed("The last step added", reply["added"]),
            _listed("The last step deleted", reply["deleted"]),
            reached if reply["is_goal"] else _listed("Unmet goals", reply["unmet_goals"]),
            _listed("Applicable", chosen(reply["applicable"]), narrow) or "Applicable: none",
            _listed("Facts", chosen(reply["facts"]), narrow),
            _listed("Values", chosen(values), narrow),
        ]
    )


def _first_that_fit(items: Sequence[str], room: int) -> list[str]:
    """There is always one, if there are any."""
    shown: list[str] = []
    for item in items:
        if shown and len(item) >= room:
            break
        shown.append(clipped(item))
        room -= len(item) + 1
    return shown


def _listed(label: str, items: Sequence[str], advice: str = "") -> str:
    shown = _first_that_fit(items, _LIST_CHARACTERS)
    if len(shown) < len(items):
        shown.append(f"and {len(items) - len(shown)} more{advice}")
    return f"{label}: {' '.join(shown)}" if shown else ""


def _violations(reply: Reply) -> str:
    return _listed("It gives up", [each["text"] for each in reply.get("violations", ())])


def _warnings(reply: Reply) -> list[str]:
    return [clipped(f"Warning: {warning}") for warning in reply["warnings"][:_MOST_WARNINGS]]


def _number(value: float | str | None) -> str:
    if value is None:
        return "undefined"
    return value if isinstance(value, str) else f"{value:.15g}"


def _joined(lines: Iterable[str]) -> str:
    return "\n".join(filter(None, lines))
