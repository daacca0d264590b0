"""verdicts.py FILE: runs one file of mpi4py's tests, and prints this rank's verdict on each case."""
import os
import sys
import unittest
from pathlib import Path

from mpi4py import MPI


class Verdicts(unittest.TestResult):
    def say(self, test, verdict):
        # One write, so that the lines of different ranks do not mix.
        os.write(1, f"{MPI.COMM_WORLD.rank} {test.id()} {verdict}\n".encode())

    def addSuccess(self, test):
        self.say(test, "passed")

    def addSkip(self, test, reason):
        self.say(test, "skipped")

    def addFailure(self, test, error):
        self.say(test, f"failed with {error[0].__name__}")

    addError = addFailure


# With NumPy, the same MPI calls are repeated for several more kinds of array.
sys.modules["numpy"] = None
file = Path(sys.argv[1])
sys.path.insert(0, str(file.parent))
unittest.defaultTestLoader.loadTestsFromName(file.stem).run(Verdicts())
