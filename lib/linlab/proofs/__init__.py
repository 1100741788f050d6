"""Derivations checked line by line. See docs/proofs.md and docs/theorems.md."""

from linlab.proofs.report import Report
from linlab.proofs.theorem import Theorem

__all__ = ["Report", "Theorem"]
