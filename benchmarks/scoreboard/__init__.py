"""Runs the sweeps and benchmarks on one machine, and writes their figures into the manual."""
