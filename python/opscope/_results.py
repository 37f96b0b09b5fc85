"""What a profile answers with. Each prints as the command does."""

from __future__ import annotations

import io
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ._native import Error


@dataclass(frozen=True, repr=False)
class Table:
    """Times are picoseconds, and shares are fractions. Iterating gives a dict for each row."""

    columns: list[str]
    rows: list[list[Any]]
    _text: str = field(default="", compare=False)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows)

    def __repr__(self) -> str:
        return f"{self._text}[{len(self)} rows of {', '.join(self.columns)}]"

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`. Only this needs pandas."""
        import pandas

        return pandas.DataFrame(self.rows, columns=self.columns)


class Answer(Mapping[str, dict[str, Any]]):
    """An analysis's sections by id, as `--json` prints them."""

    def __init__(self, sections: str, text: str) -> None:
        self._sections: dict[str, dict[str, Any]] = json.loads(sections)
        self._text = text

    def __getitem__(self, section: str) -> dict[str, Any]:
        return self._sections[section]

    def __iter__(self) -> Iterator[str]:
        return iter(self._sections)

    def __len__(self) -> int:
        return len(self._sections)

    def __repr__(self) -> str:
        return self._text

    @property
    def findings(self) -> list[str]:
        return [finding for section in self.values() for finding in section.get("findings", [])]

    @property
    def facts(self) -> dict[str, Any]:
        return {label: fact["value"] for section in self.values() for label, fact in section.get("facts", {}).items()}

    def table(self, name: str) -> Table:
        section = self.get(name, {})
        if "rows" not in section:
            tables = ", ".join(known for known in self if "rows" in self[known])
            raise Error(section.get("missing", f"there is no table {name}. The tables: {tables}"))
        columns = [column["id"] for column in section["columns"]]
        return Table(columns, [[row[column] for column in columns] for row in section["rows"]])


class Tree:
    """A filtered view."""

    def __init__(self, render: Callable[[str], str]) -> None:
        self._render = render
        self._text = render("text")

    def __repr__(self) -> str:
        return self._text

    def to_dict(self) -> dict[str, Any]:
        """The root with its `children`, in the field names of tfprof's result protos."""
        root: dict[str, Any] = json.loads(self._render("json"))
        return root

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame` with a row for each node."""
        import pandas

        return pandas.read_csv(io.StringIO(self._render("csv")))
