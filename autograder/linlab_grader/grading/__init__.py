"""The `linlab grade` run.

`run` leads it: `plan` finds what has changed, `pool` spreads `work` over the cores, one process
writes the gradebook, and `outputs` writes results/ from the gradebook alone.
"""
