# The benchmark loop.
