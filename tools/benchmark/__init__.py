"""Times geodet beside the peers that are installed. docs/internals/benchmark.md describes it."""
