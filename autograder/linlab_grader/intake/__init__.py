"""From a folder or a zip to each student's notebooks. Nothing here writes to what it reads.

`entries` lists the files, `layouts` says whose they are, `contents` reads one student's within the
limits, and `selection` finds the notebooks among them.
"""
