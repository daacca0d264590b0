# The tests of the benchmark loop.
