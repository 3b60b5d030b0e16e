"""Serve on stdin and stdout, with the probes on the main thread.

Only the main thread can hold a signal back. On any other, a shell that ends the server would leave a probe running.
"""

import signal
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar, cast

import anyio
from mcp.server.stdio import stdio_server

from shiftkit.fronts.mcp.server import Server

_T = TypeVar("_T")


class _MainThread(Executor):
    def __init__(self) -> None:
        self._calls: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()

    def submit(self, fn: Callable[..., _T], /, *args: Any, **kwargs: Any) -> Future[_T]:
        future: Future[_T] = Future()
        self._calls.put((future, partial(fn, *args, **kwargs)))
        return future

    def work_during(self, task: Callable[[], None]) -> None:
        """Run `task` on another thread, and until it ends, whatever is submitted on this one."""
        ended: Future[None] = Future()
        ended.add_done_callback(lambda _: self._calls.put(None))
        threading.Thread(target=_settle, args=(ended, task), daemon=True).start()
        for future, call in iter(self._calls.get, None):
            _settle(future, call)
        ended.result()


def _settle(future: Future[_T], call: Callable[[], _T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(call())
        except BaseException as failure:
            future.set_exception(failure)


class _StdioServer(Server):
    async def run_stdio_async(self) -> None:
        """Answer `server/discover` on a connection of its own.

        The SDK takes it for the choice of a protocol, and refuses a client that gives up and then sends `initialize`.
        """
        server = self._lowlevel_server
        async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as tasks:
            to_main, main = anyio.create_memory_object_stream[Any]()
            to_discovery, discovery = anyio.create_memory_object_stream[Any]()
            for stream, answers in ((discovery, cast(Any, outgoing).clone()), (main, outgoing)):
                tasks.start_soon(server.run, stream, answers, server.create_initialization_options())
            async with incoming, to_main, to_discovery:
                async for item in incoming:
                    is_discovery = getattr(getattr(item, "message", None), "method", "") == "server/discover"
                    await (to_discovery if is_discovery else to_main).send(item)


def serve(root: Path, agent: str | None) -> None:
    """Until the client closes stdin, or a signal ends the process."""
    # As an exception, Ctrl-C would only fail the call in hand.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    main = _MainThread()
    main.work_during(_StdioServer(root, agent, main).run)
