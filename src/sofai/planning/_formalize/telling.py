"""A plan in the description's words, from the comments `; say` and `; name` in its PDDL.

No LLM sees the plan, so what is told is exactly the plan that was validated.
"""

import re

from sofai.pddl._text import timed_parts
from sofai.planning._formalize.draft import Draft

_SAY = re.compile(r";+[ \t]*say[ \t]*\(([^()\n]+)\)[ \t]*:[ \t]*(\S.*)", re.IGNORECASE)
_NAME = re.compile(r";+[ \t]*name[ \t]+([^\s:]+)[ \t]*:[ \t]*(\S.*)", re.IGNORECASE)
_VARIABLE = re.compile(r"\?\w+(?:-\w+)*", re.ASCII)


def sentences_of(plan: list[str], draft: Draft) -> list[str]:
    """One for each step, without its time."""
    text = "\n".join(draft)
    names = {name.lower(): words.strip() for name, words in _NAME.findall(text)}
    templates = {}
    for head, template in _SAY.findall(text):
        action, *_ = head.lower().split() or [""]
        templates[action] = _VARIABLE.findall(head.lower()), template.strip()
    sentences = []
    for line in plan:
        action, *arguments = timed_parts(line)[1][1:-1].split()
        objects = [names.get(name, name) for name in arguments]
        sentence = _filled(*templates[action], objects) if action in templates else None
        sentence = sentence or _plainly(action, objects)
        sentences.append(sentence[:1].upper() + sentence[1:])
    return sentences


def _filled(parameters: list[str], template: str, objects: list[str]) -> str | None:
    """None if the template does not fit the step."""
    used = {variable.lower() for variable in _VARIABLE.findall(template)}
    if len(parameters) != len(objects) or not used <= set(parameters):
        return None
    words = dict(zip(parameters, objects, strict=True))
    return _VARIABLE.sub(lambda variable: words[variable[0].lower()], template)


def _plainly(action: str, objects: list[str]) -> str:
    verb = re.sub(r"[-_]+", " ", action)
    return f"{verb}: {', '.join(objects)}." if objects else f"{verb}."
