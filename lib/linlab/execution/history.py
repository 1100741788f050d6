"""IPython's `In`, `Out`, `_`, `_i` and their numbered forms, kept as a kernel keeps them."""

import re
from typing import Any

_RESULTS, _INPUTS = ("_", "__", "___"), ("_i", "_ii", "_iii")
_MAGIC = re.compile(r"^[ \t]*[%!]", re.MULTILINE)
# Each alternative looks behind only after its first letters, which `re` can then skip ahead to.
_USE = re.compile(
    r"In(?<!\wIn)\b|Out(?<!\wOut)\b|_(?<!\w_)(?:[io]h\b|(?<!\._)(?:(?:i{1,3}|i?\d+)\b|_{0,2}[.\[]))"
)


def is_used_in(source: str) -> bool:
    """Whether this code may read an earlier cell's text, or depend on which result is which."""
    return bool(_USE.search(source))


class History:
    def __init__(self, shell: Any) -> None:
        self._shell, self._variables = shell, shell.user_ns
        self._inputs: list[str] = shell.history_manager.input_hist_parsed
        self._as_typed: list[str] = shell.history_manager.input_hist_raw
        self._outputs: dict[int, object] = shell.history_manager.output_hist
        self._results: list[object] = ["", "", ""]  # the latest first
        self._variables.update(dict.fromkeys(_RESULTS, ""))

    def add_input(self, source: str) -> None:
        earlier = [*self._as_typed[:-4:-1], "", ""]
        self._variables.update(zip(_INPUTS, earlier, strict=False))
        self._variables[f"_i{len(self._inputs)}"] = source = source.rstrip("\n")
        self._as_typed.append(source)
        python = self._shell.transform_cell(source) if _MAGIC.search(source) else source
        self._inputs.append(python.rstrip("\n"))
        self._shell.execution_count = len(self._inputs)

    def add_result(self, value: object, saved_count: int | None) -> None:
        """Also under `saved_count`, the number that the student saw beside the cell."""
        if value is None:
            return
        count = len(self._inputs) - 1
        self._outputs[count] = self._variables[f"_{count}"] = value
        if saved_count is not None:
            self._outputs.setdefault(saved_count, value)
            self._variables.setdefault(f"_{saved_count}", value)
        # IPython leaves `_` alone once the code has assigned to it.
        latest = zip(_RESULTS, self._results, strict=True)
        if all(self._variables.get(name, result) is result for name, result in latest):
            self._results = [value, *self._results[:2]]
            self._variables.update(zip(_RESULTS, self._results, strict=True))
