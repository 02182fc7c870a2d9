"""One HTML page that loads nothing and runs nothing."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape

from sofai.sweep._report.drawing import Picture
from sofai.sweep._report.outputs import Outputs
from sofai.sweep._report.problem_tables import Listing
from sofai.sweep._report.table import Best, Table, printable

Section = Table | Picture | Listing | Outputs

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_LISTING_TITLE = "By problem"
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c1c1c; background: #fff;
       max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem; overflow-wrap: anywhere }
h2 { font-size: 1.15rem; margin-top: 2.2rem }
p { color: #555 }
.warning { color: inherit; background: #fff3d6; border-left: 4px solid #d55e00; padding: .6rem }
pre { background: #f6f6f6; padding: .6rem; white-space: pre-wrap; overflow-wrap: anywhere }
a { color: #0072b2; margin-right: 1rem; display: inline-block }
div { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .55rem; text-align: right; white-space: nowrap; vertical-align: top }
th { white-space: normal; vertical-align: bottom; min-width: 3.8rem }
.name { text-align: left; white-space: normal; overflow-wrap: anywhere; min-width: 8rem }
th.name { overflow-wrap: normal }
tbody { border-top: 1px solid #ccc }
tbody tr:hover { background: #f3f3f3 }
b { color: #00663d }
img { width: 100% }
summary { cursor: pointer; padding: .2rem 0; color: #0072b2; overflow-wrap: anywhere }
details td.name { white-space: nowrap }
details details { margin-left: 1.2rem }
"""


def render(name: str, status: str, warning: str, sections: Sequence[Section]) -> str:
    title = escape(f"Sweep {printable(name)}")
    links = []
    bodies = []
    for number, section in enumerate(sections):
        heading = escape(_LISTING_TITLE if isinstance(section, Listing) else section.title)
        links.append(f'<a href="#section{number}">{heading}</a>')
        bodies.append(f'<h2 id="section{number}">{heading}</h2>\n{_section(section)}')
    parts = [
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title>\n<style>{_STYLE}</style>",
        f"<h1>{title}</h1>\n<p>{escape(status)}</p>",
        f'<p class="warning">{escape(warning)}</p>' if warning else "",
        f"<nav>{''.join(links)}</nav>",
        *bodies,
        "</html>\n",
    ]
    return "\n".join(parts)


def _section(section: Section) -> str:
    if isinstance(section, Picture):
        source = f"data:image/svg+xml;base64,{b64encode(section.svg).decode()}"
        return f'{_note(section.caption)}<img alt="{escape(section.title)}" src="{source}">'
    if isinstance(section, Listing):
        domains = [_folded(domain, _parts(parts)) for domain, parts in section.parts.items()]
        return _note(section.note) + "\n".join(domains)
    if isinstance(section, Outputs):
        runs = [_folded(run, f"<pre>{escape(text)}</pre>") for run, text in section.texts]
        return _note(section.note) + "\n".join(runs)
    if not section.has_total:
        return _table(section, section.groups) + _note(section.note)
    by_domain = _folded("By domain", _table(section, section.groups[:-1]))
    return _table(section, section.groups[-1:]) + _note(section.note) + by_domain


def _parts(tables: list[Table]) -> str:
    if len(tables) == 1:
        return _table(tables[0], tables[0].groups)
    return "\n".join(_folded(table.title, _table(table, table.groups)) for table in tables)


def _folded(title: str, content: str) -> str:
    return f"<details><summary>{escape(title)}</summary>{content}</details>"


def _note(text: str) -> str:
    return f"<p>{escape(text)}</p>\n" if text else ""


def _table(table: Table, groups: list[list[list[str]]]) -> str:
    head = _line(table.header, "th", table.names)
    bodies = ["".join(_line(line, "td", table.names) for line in group) for group in groups]
    body = "".join(f"<tbody>{lines}</tbody>" for lines in bodies)
    return f"<div><table><thead>{head}</thead>{body}</table></div>\n"


def _line(cells: list[str], tag: str, names: int) -> str:
    html = []
    for index, cell in enumerate(cells):
        text = f"<b>{escape(cell)}</b>" if isinstance(cell, Best) else escape(cell)
        opening = f'<{tag} class="name">' if index < names else f"<{tag}>"
        html.append(f"{opening}{text}</{tag}>")
    return f"<tr>{''.join(html)}</tr>\n"
