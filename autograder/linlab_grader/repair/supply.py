"""Where an answer needs a name that only a later cell defines, that cell is run early as well.

The student ran their cells out of order, as Jupyter allows, and saw the check pass.
"""

import builtins

from linlab_grader.repair.draft import Draft, Piece

EARLY = "Used above the cell that defines it, which was therefore run first: {}."
_MOST_EARLY = 50
_ALWAYS_THERE = frozenset(dir(builtins))


def supply_definitions(draft: Draft) -> None:
    judged = {test: slot.names for slot in draft.slots for test in slot.tests}
    walk = _Walk(draft)
    for piece in draft.pieces:
        walk.ahead.pop()
        # Scratch cells are left to fail, unless an answer turns out to depend on them.
        if piece.slot and piece.slot.id and not piece.blank:
            walk.supply(piece.names.needs | judged.get(piece.slot, frozenset()), set())
        walk.run(piece)
    draft.pieces = walk.done


class _Walk:
    """Goes down the notebook as Python will, keeping track of where each name comes from."""

    def __init__(self, draft: Draft) -> None:
        self.ahead = draft.pieces[::-1]
        self.done: list[Piece] = []
        self._draft, self._early = draft, 0
        self._sources: dict[str, Piece] = {}
        self._lacked: dict[Piece, set[str]] = {}  # what a cell needed and did not find

    def run(self, piece: Piece) -> None:
        self._lacked[piece] = {name for name in piece.names.needs if not self._is_ready(name)}
        self._sources |= dict.fromkeys(piece.names.binds, piece)
        self.done.append(piece)

    def supply(self, names: frozenset[str], seen: set[str]) -> None:
        for name in sorted(names - _ALWAYS_THERE):
            if name in seen or len(seen) > 200:
                continue
            seen.add(name)
            source = self._sources.get(name) or self._next_to_define(name)
            if source is None:
                continue
            if not self._is_ready(name) and self._early < _MOST_EARLY:
                self.supply(source.names.needs, seen)
                if name not in self._sources or all(map(self._is_ready, self._lacked[source])):
                    fixed = source.slot.cell if source.slot and source.slot.is_fixed else None
                    self.run(Piece(fixed["source"] if fixed else source.source, "code"))
                    self._early += 1
                    self._draft.report(EARLY, name)
            self.supply(source.names.functions.get(name, frozenset()), seen)

    def _is_ready(self, name: str) -> bool:
        source = self._sources.get(name)
        return name in _ALWAYS_THERE or (source is not None and not self._lacked[source])

    def _next_to_define(self, name: str) -> Piece | None:
        usable = (
            p for p in reversed(self.ahead) if not p.blank and not (p.slot and p.slot.is_test)
        )
        return next((piece for piece in usable if name in piece.names.defines), None)
