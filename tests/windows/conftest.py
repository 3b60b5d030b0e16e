import sys

# These need Windows, or `scripts/test-windows`.
collect_ignore_glob = [] if sys.platform == "win32" else ["test_*.py"]
