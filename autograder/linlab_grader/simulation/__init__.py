"""Simulated classes, for `linlab demo` and the benchmarks."""
