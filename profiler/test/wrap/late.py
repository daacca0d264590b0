"""The planted delay of programs.c, through mpi4py."""
import array
import time

from mpi4py import MPI

world = MPI.COMM_WORLD
data = array.array("d", [0] * 128)
if world.rank != world.size - 1:
    world.Send(b"", world.size - 1)
else:
    for other in range(world.size - 1):
        world.Recv(bytearray(), other)
    time.sleep(0.2)
world.Allreduce(MPI.IN_PLACE, data)
world.Allreduce(MPI.IN_PLACE, data[:1])
MPI.COMM_SELF.Barrier()
