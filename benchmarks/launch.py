"""Run a command, and print its wall time, output and peak memory as JSON.

A child's peak memory starts from its parent's, so the parent has to be a small process.
"""

import json
import resource
import subprocess
import sys
import time

started = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True)
seconds = time.perf_counter() - started
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
megabytes = round(peak * (1 if sys.platform == "darwin" else 1024) / 1e6)
print(json.dumps({"seconds": seconds, "answer": done.stdout, "megabytes": megabytes}))
sys.exit(done.returncode)
