"""Keeps a repeated tuple in a table of forbidden tuples from losing solutions.

In PyChoco 0.4, [[0, 0], [0, 0]] forbids more than [[0, 0]] does. Users' data may repeat a row.
"""

from typing import Any


def drop_repeated_tuples() -> None:
    from pychoco.model import Model

    original = Model.table

    def table(model: Any, intvars: Any, tuples: Any, *arguments: Any, **options: Any) -> Any:
        distinct = [list(each) for each in dict.fromkeys(map(tuple, tuples))]
        return original(model, intvars, distinct, *arguments, **options)

    Model.table = table  # type: ignore[method-assign,assignment]
