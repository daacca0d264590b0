# The procedures of wtime_mod that need the profiler.
