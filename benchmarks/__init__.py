"""Time and peak memory of everything the product does: `python -m benchmarks`, on Linux or macOS."""
