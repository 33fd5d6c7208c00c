"""The `missing` command, also run as `python -m missing`."""

import sys

from missing._native import run_command


def main() -> int:
    """Runs the command line of this process and returns its exit code."""
    return run_command(["missing", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
