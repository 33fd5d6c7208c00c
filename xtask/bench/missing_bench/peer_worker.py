"""Fills files with one peer, in the peer's own Python: SCRIPTS PEER OUTPUT INPUT..."""

import importlib
import sys
from pathlib import Path

if __name__ == "__main__":
    scripts, peer, output, *inputs = sys.argv[1:]
    sys.path[0] = scripts
    for path in inputs:
        seconds = importlib.import_module("peers").fill(peer, Path(path), Path(output))
        print(f"\nseconds {seconds}", flush=True)
