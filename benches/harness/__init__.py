"""Builds, runs and reports the benchmarks; run.py is the entry point."""
