"""The factors of a decomposition, in the cases that a theorem already has."""

import numpy as np

from linlab.proofs.numeric.cases import Array


def factors_of(matrix: Array, form: str) -> list[Array]:
    """`form` is that of a kind of decomposition, and `matrix` has what that kind needs."""
    if form == "M=ab":
        return [*np.linalg.qr(matrix)]
    if form == "M=abc'":
        left, sizes, right = np.linalg.svd(matrix, full_matrices=False)
        return [left, _diagonal(sizes), right.swapaxes(-1, -2)]
    values, columns = np.linalg.eigh(matrix)
    rows, roots = columns.swapaxes(-1, -2), _diagonal(np.sqrt(abs(values)))
    return {
        "M=aba'": [columns, _diagonal(values)],
        "M=aba~": [columns, _diagonal(values)],
        "M=a'ba": [rows, _diagonal(values)],
        "M=aa": [columns @ roots @ rows],
        "M=aa'": [columns @ roots],
        "M=a'a": [roots @ rows],
    }[form.partition("|")[0]]


def _diagonal(values: Array) -> Array:
    return np.asarray(values[..., None] * np.eye(values.shape[-1]))
