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

from joblib import Parallel, cpu_count, delayed, effective_n_jobs, parallel_config

# Beside joblib's copy, loky's own package would upset a caller's `Parallel`: both register "loky".
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import ThreadpoolController

from cardiorisk.common.errors import InputError
from cardiorisk.common.options import option

Task = Callable[[Any], Any]  # it gets the data that all tasks share
Advance = Callable[[], None]  # called after each task
Runner = Callable[[Any, Sequence[Task], Advance], list[Any]]
USUAL_MOST_JOBS = 8  # a study has about ten folds, so more would mostly hold memory
MOST_JOBS = 64
SECONDS_TO_CONNECT, SECONDS_FOR_A_WORKER = 10, 60
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Runner]:
    """Yield a function that runs tasks and returns their results in order."""
    with _cluster(scheduler) if scheduler else _local(_process_count(jobs) - 1) as run:
        yield run


def _process_count(jobs: int | None) -> int:
    if jobs is None:
        return min(cpu_count(), USUAL_MOST_JOBS)
    if jobs != -1 and jobs < 1:
        raise InputError(
            f"{option('jobs')} is {jobs}; expected 1 or more, or -1 for every core.", option="jobs"
        )
    return cpu_count() if jobs == -1 else min(jobs, MOST_JOBS)


def run_here(shared: Any, tasks: Sequence[Task], advance: Advance) -> list[Any]:
    """The `Runner` for work that is itself part of a task."""
    results = []
    for task in tasks:
        results.append(task(shared))
        advance()
    return results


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
    """This process works too, so a small job is done before a helper has even started.

    joblib's `Parallel` leaves it idle, which makes a short study over a tenth slower.
    """
    pools = [helper_process("cardiorisk.resampling.crossvalidation") for _ in range(helpers)]
    started: list[Future[Any]] = []
    feeders = ThreadPoolExecutor(max(helpers, 1))

    def run(shared: Any, tasks: Sequence[Task], advance: Advance) -> list[Any]:
        waiting = deque(range(len(tasks)))
        results: list[Future[Any]] = [Future() for _ in tasks]

        def work(call: Callable[[Task], Any]) -> None:
            while (at := _next_of(waiting)) is not None:
                try:
                    results[at].set_result(call(tasks[at]))
                except Exception as error:
                    results[at].set_exception(error)
                    return
                advance()

        def feed(pool: Any, ready: Future[Any]) -> None:
            ready.result()
            work(lambda task: pool.submit(_call, task, shared).result())

        for pool, ready in zip(pools, started, strict=True):
            feeders.submit(feed, pool, ready)
        try:
            work(partial(_call, shared=shared))
        finally:
            waiting.clear()
        # A helper may be killed, perhaps for lack of memory. Its task then runs here.
        return [
            _call(task, shared)
            if isinstance(result.exception(), BrokenExecutor)
            else result.result()
            for task, result in zip(tasks, results, strict=True)
        ]

    try:
        with _interrupts_held():
            started += [pool.submit(int) for pool in pools]
        yield run
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)
        feeders.shutdown(cancel_futures=True)


def _next_of(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()  # atomic, so that threads need no lock
    except IndexError:
        return None


@contextmanager
def _cluster(address: str) -> Iterator[Runner]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            f"{option('scheduler')} needs the extra 'cluster': install cardiorisk[cluster].",
            option="scheduler",
        ) from None
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}: {error}", option="scheduler"
        ) from None

    def run(shared: Any, tasks: Sequence[Task], advance: Advance) -> list[Any]:
        # As a task's result, unlike scattered data, it is remade if its worker is lost.
        # On a cluster that is down to one thread, joblib runs the tasks in this process instead.
        is_remote = effective_n_jobs(-1) > 1
        held = client.submit(partial(copy, shared), pure=False) if is_remote else shared
        parallel = Parallel(
            -1 if is_remote else 1, batch_size=1, pre_dispatch="all", return_as="generator"
        )
        results = []
        for result in parallel(delayed(partial(_call, task))(held) for task in tasks):
            results.append(result)
            advance()
        return results

    with client:
        try:
            client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise InputError(
                f"The Dask scheduler at {address} has no workers.", option="scheduler"
            ) from None
        with parallel_config("dask", client=client):
            yield run
