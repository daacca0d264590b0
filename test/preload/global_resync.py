"""What global_resync.c does, through mpi4py."""
import ctypes

from mpi4py import MPI

world = MPI.COMM_WORLD
for _ in range(1000):
    ctypes.CDLL(None).skew_leap()
    world.Barrier()
    times = world.allgather(MPI.Wtime())
    if max(times) - min(times) < 50:
        if world.rank == 0:
            print("kept")
        break
