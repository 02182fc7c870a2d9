"""Which rows are of runs in which an LLM's server failed."""

import json
import re

from sofai.sweep._model import Row

# How the releases that wrote no `outage` began their words for a server's failure. In a note they
# follow the error's type, or the rounds spent if the LLM had written a plan by then.
_SERVER_FAILURE = re.compile(
    r"(?:^|[,:] )(?:the LLM server (?:answered|did not answer)|cannot reach the LLM server"
    r"|the server's reply is no chat completion)"
)


def had_outage(row: Row) -> bool:
    """A row of an earlier release shows it only in its trace."""
    if row.get("outage"):
        return True
    trace = row.get("trace") or ""
    if "server" not in trace:  # most rows, which are then not parsed
        return False
    return any(_SERVER_FAILURE.search(event.get("note", "")) for event in json.loads(trace))
