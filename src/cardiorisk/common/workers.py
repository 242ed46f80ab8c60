"""Running independent tasks on this machine's cores or on a Dask cluster.

Every task runs on one thread, so its result does not depend on where it ran.
"""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from copy import copy
from functools import cache, partial
from importlib import import_module
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import ThreadpoolController

from cardiorisk.common.errors import InputError

Task = Callable[[Any], Any]  # it gets the data that all tasks share
Progress = Callable[[], None]
Runner = Callable[[Any, Sequence[Task], Progress], list[Any]]
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Runner]:
    """Yield a function that runs tasks and returns their results in order."""
    if jobs is not None and jobs != -1 and jobs < 1:
        raise InputError(f"--jobs is {jobs}; expected 1 or more, or -1 for every core.")
    count = min(cpu_count(), 8) if jobs is None else cpu_count() if jobs == -1 else min(jobs, 64)
    with _cluster(scheduler) if scheduler else _local(count - 1) as run:
        yield run


def _call(task: Task, shared: Any) -> Any:
    with _thread_pools().limit(limits=1):
        return task(shared)


@cache
def _thread_pools() -> ThreadpoolController:
    import_module("sklearn.cluster")  # only libraries that are loaded can be limited
    return ThreadpoolController()


def _prepare_helper(parent: int, module: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C does

    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    import_module(module)


def helper_process(module: str) -> Any:
    """An executor of one process that loads `module` ahead of need and never outlives this one."""
    return ProcessPoolExecutor(
        1, initializer=_prepare_helper, initargs=(os.getpid(), module), env=_ONE_THREAD
    )


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process started meanwhile inherits this, so Ctrl-C cannot catch it while it loads."""
    mask = getattr(signal, "pthread_sigmask", None)
    before = mask(signal.SIG_BLOCK, [signal.SIGINT]) if mask else ()
    try:
        yield
    finally:
        if mask:
            mask(signal.SIG_SETMASK, before)


@contextmanager
def _local(helpers: int) -> Iterator[Runner]:
    """This process works too, so a small job is done before a helper has even started."""
    pools = [helper_process("cardiorisk.resampling.crossvalidation") for _ in range(helpers)]
    started: list[Future[Any]] = []
    feeders = ThreadPoolExecutor(max(helpers, 1))

    def run(shared: Any, tasks: Sequence[Task], progress: Progress) -> list[Any]:
        waiting = deque(enumerate(tasks))
        results: dict[int, Any] = {}
        lock = threading.Lock()

        def feed(pool: Any, ready: Future[Any]) -> None:
            ready.result()
            while True:
                with lock:
                    if not waiting:
                        return
                    at, task = waiting.popleft()
                    results[at] = future = pool.submit(_call, task, shared)
                future.result()
                progress()

        for pool, ready in zip(pools, started, strict=True):
            feeders.submit(feed, pool, ready)
        try:
            while True:
                with lock:
                    if not waiting:
                        break
                    at, task = waiting.popleft()
                results[at] = _call(task, shared)
                progress()
        finally:
            waiting.clear()
        for at, task in enumerate(tasks):
            try:
                if isinstance(results[at], Future):
                    results[at] = results[at].result()
            except (BrokenExecutor, KeyError):  # its helper was killed, perhaps for lack of memory
                results[at] = _call(task, shared)
        return [results[at] for at in range(len(tasks))]

    try:
        with _interrupts_held():
            started += [pool.submit(int) for pool in pools]
        yield run
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)
        feeders.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str) -> Iterator[Runner]:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise InputError(
            "--scheduler needs the extra 'cluster': install cardiorisk[cluster]."
        ) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None

    def run(shared: Any, tasks: Sequence[Task], progress: Progress) -> list[Any]:
        # As a task's result, unlike scattered data, it is remade if its worker is lost.
        held = client.submit(partial(copy, shared), pure=False)
        futures = [client.submit(partial(_call, task), held, pure=False) for task in tasks]
        results = {}
        for future, result in as_completed(futures, with_results=True, loop=client.loop):
            results[future.key] = result
            progress()
        return [results[future.key] for future in futures]

    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise InputError(f"The Dask scheduler at {address} has no workers.") from None
        yield run
