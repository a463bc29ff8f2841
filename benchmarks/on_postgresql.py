"""Run the benchmarks named on the command line, each on a throwaway PostgreSQL database."""

import os
import sys

from benchmarks.__main__ import main
from tests.support.postgresql import cluster

if __name__ == "__main__":
    with cluster() as server:
        for name in sys.argv[1:] or ("pages", "lists", "sweep", "rush", "strain", "kills"):
            os.environ["BENCHMARK_DATABASE_URL"] = server.create_database()
            main([name])
