"""The process behind Bench.time_peer: makes the call stored in one file, and writes its seconds to another."""

import pickle
import sys
import time
from pathlib import Path

work, arguments = pickle.loads(Path(sys.argv[1]).read_bytes())
start = time.perf_counter()
work(*arguments)
Path(sys.argv[2]).write_text(str(time.perf_counter() - start))
