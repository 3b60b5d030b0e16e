"""The `shiftkit` command."""

import atexit
import gc
import io
import os
import sys


def _use_utf8() -> None:
    """Chinese text must survive a locale that cannot spell it."""
    try:
        "交".encode(sys.getfilesystemencoding())
    except UnicodeEncodeError:
        command = [sys.executable, "-X", "utf8", "-P", "-m", "shiftkit", *sys.argv[1:]]
        os.execv(sys.executable, command)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def _leave(codes: list[int]) -> None:
    """Tearing the modules down would only cost time. Anything unusual is left to Python, which reports it."""
    gc.freeze()
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except (OSError, ValueError, AttributeError):
        return
    if codes:
        os._exit(codes[0])


def main() -> None:
    # A command makes many records and almost no garbage, so collecting, also at exit, only costs time.
    gc.set_threshold(200_000)
    _use_utf8()
    if sys.argv[1:2] == ["hook"] and not {"--help", "-h"} & set(sys.argv):
        # Before Typer is imported: a hook runs at the start of every conversation.
        from shiftkit.fronts.hook.entry import run

        # It has flushed its answer; tearing the modules down would only cost time.
        os._exit(run(sys.argv[2:]))
    from shiftkit.fronts.cli.app import app

    # Registered before any that the command adds, so it runs after them.
    codes: list[int] = []
    atexit.register(_leave, codes)
    try:
        app(prog_name="shiftkit", windows_expand_args=False)
    except SystemExit as end:
        codes += [end.code] if isinstance(end.code, int) else []
        raise


if __name__ == "__main__":
    main()
