"""Tests of the library task, and scripted replies of an LLM that formalises it."""

from csp_server import says
from library_task import changed

VALID = """\
(collect atlas lobby)
(go lobby maps)
(shelve atlas maps)
(collect odyssey maps)
(go maps poetry)
(shelve odyssey poetry)
"""
TWO_BOOKS = """\
; The trolley holds one book.
(collect atlas lobby)
(go lobby maps)
(collect odyssey maps)
(shelve atlas maps)
(go maps poetry)
(shelve odyssey poetry)
"""
STOPS_SHORT = "; Both books must be shelved.\n" + "".join(VALID.splitlines(keepends=True)[:3])
INVALID = [TWO_BOOKS, STOPS_SHORT]


def files(*texts):
    return says("Here it is.\n" + "\n".join(f"```pddl\n{text}\n```" for text in texts))


def draft(*changes):
    return files(*changed(*changes))


def drafted(valid=(VALID,), invalid=INVALID, more=""):
    blocks = [
        ("actions", "(go ?from ?to) ; walk\n(collect ?book ?room)\n(shelve ?book ?room)\n"),
        ("objects", "atlas odyssey ; books\nlobby, maps, poetry\n"),
        *(("valid", plan) for plan in valid),
        *(("invalid", plan) for plan in invalid),
    ]
    return says("".join(f"```{label}\n{text}```\n" for label, text in blocks) + more)
