"""Timings, each a ratio or a limit from one run. docs/speed.md has the method and the figures."""
