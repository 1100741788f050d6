"""The statistics of the course. Its public names are exposed by `linlab` itself."""
