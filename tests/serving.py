import re
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def served(folder, *arguments):
    """Runs `rhetorica serve` on a free loopback port, and gives its address."""
    command = [sys.executable, "-m", "rhetorica", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=folder) as process:
        try:
            yield re.search(r"http://127.0.0.1:\d+", process.stderr.readline())[0]
        finally:
            process.kill()
