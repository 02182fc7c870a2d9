"""results.parquet: its columns, and writing and reading it a part at a time."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa
from pyarrow import json as arrow_json
from pyarrow import parquet

from sofai._system.files import replacing
from sofai.errors import InputError
from sofai.sweep._manifest import VERSION, newer_version
from sofai.sweep._model import Facts, Row

_TEXT, _WHOLE, _REAL = pa.string(), pa.int64(), pa.float64()
_COLUMNS = {
    "run": _WHOLE,
    **dict.fromkeys(("config", "kind", "domain", "problem"), _TEXT),
    "size": _WHOLE,
    "seed": _WHOLE,
    "status": _TEXT,
    "plan": pa.list_(_TEXT),
    **dict.fromkeys(("cost", "reference", "correctness"), _REAL),
    "solver": _TEXT,
    "system": _WHOLE,
    **dict.fromkeys(
        ("seconds", "cpu_seconds", "waiting_seconds", "time_limit", "peak_memory"), _REAL
    ),
    **dict.fromkeys(("trace", "failure", "error", "versions", "host"), _TEXT),
}
_OF_KIND = {
    "planning": {
        "first_seconds": _REAL,
        "expansions": _WHOLE,
        "optimal": pa.bool_(),
        "lower_bound": _REAL,
        **dict.fromkeys(("metric", "output"), _TEXT),
        **dict.fromkeys(("rounds", "tokens"), _WHOLE),
        "outage": pa.bool_(),
    },
    "grid": {
        "optimal_reward": _REAL,
        "lengths": pa.list_(_WHOLE),
        "rewards": pa.list_(_REAL),
        "s1_moves": pa.list_(_WHOLE),
    },
    "csp": {
        **dict.fromkeys(("model", "solutions", "feedback"), _TEXT),
        "optimal": pa.bool_(),
        **dict.fromkeys(("rounds", "tokens"), _WHOLE),
        "outage": pa.bool_(),
    },
    "agent": {
        "answer": _TEXT,
        **dict.fromkeys(("first_seconds", "money"), _REAL),
        "calls": _WHOLE,
        **dict.fromkeys(("optimal", "outage"), pa.bool_()),
    },
}
_GROUP_BYTES = 1 << 22  # of the journal, for each row group: it bounds the memory for writing


def write(
    path: Path,
    lines: Iterable[bytes],
    kinds: Iterable[str],
    runs: int,
    configs: Mapping[str, Facts] | None = None,
) -> None:
    """`runs` is how many the whole sweep has, and `configs` describes its configurations."""
    columns = _COLUMNS | {name: of for kind in kinds for name, of in _OF_KIND[kind].items()}
    metadata = {
        "sofai.format": str(VERSION),
        "sofai.runs": str(runs),
        "sofai.configs": json.dumps(configs or {}),
    }
    schema = pa.schema(columns, metadata)
    parsing = arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
    with (
        replacing(path) as draft,
        draft.open("wb") as file,
        parquet.ParquetWriter(file, schema, compression="zstd") as writer,
    ):
        for group in _groups(lines):
            whole = arrow_json.ReadOptions(use_threads=False, block_size=len(group) + 1)
            writer.write_table(arrow_json.read_json(pa.BufferReader(group), whole, parsing))


def read(path: Path, columns: Sequence[str]) -> tuple[list[Row], int, dict[str, Facts]]:
    """The rows with those of `columns` that the file has, and `runs` and `configs` of `write`."""
    try:
        with path.open("rb") as source:
            file = parquet.ParquetFile(source)
            schema = file.schema_arrow
            about = schema.metadata or {}
            if b"sofai.format" not in about:
                raise InputError(f"{path} was not written by sofai sweep")
            version = about[b"sofai.format"].decode()
            if version != str(VERSION):
                raise newer_version(path, version)
            table = file.read([name for name in columns if name in schema.names])
            configs = json.loads(about.get(b"sofai.configs", "{}"))
            return table.to_pylist(), int(about[b"sofai.runs"]), configs
    except pa.ArrowException as error:
        raise InputError(f"{path} is damaged: {error}") from None


def _groups(lines: Iterable[bytes]) -> Iterator[bytearray]:
    group = bytearray()
    for text in lines:
        group += text
        if len(group) >= _GROUP_BYTES:
            yield group
            group = bytearray()
    if group:
        yield group
