"""Runs tasks on all cores, a few at a time, so that a class is never in memory at once."""

import atexit
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

# A forked worker starts with the checks and the scientific stack already loaded.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"

_function: Callable[[Any], Any]


def use_one_thread_each() -> None:
    """Each worker has a core to itself. Call this before NumPy is imported."""
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")


def collect_seldom(objects: int = 500_000) -> None:
    """What imports make is kept, and most of what a task makes is freed without the collector."""
    gc.set_threshold(objects)
    atexit.register(gc.freeze)  # or Python would search all of it once more, as it ends


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def parallel_map(
    function: Callable[[Task], Result], tasks: Sequence[Task], if_fatal: Callable[[Task], Result]
) -> Generator[Result, None, None]:
    """The results as they come. A task that kills its worker, and again when alone, is fatal."""
    waiting = deque(tasks)
    while waiting:
        suspects: list[Task] = []
        yield from _until_broken(function, waiting, suspects)
        for task in suspects:
            again: list[Task] = []
            yield from _until_broken(function, deque([task]), again)
            yield from map(if_fatal, again)


def map_batches(
    function: Callable[[list[Task]], Result],
    tasks: list[Task],
    size: int,
    if_fatal: Callable[[list[Task]], Result],
) -> list[Result]:
    """For tasks too small for a worker each. A single batch is done in this process."""
    if len(tasks) <= size:
        return [function(tasks)]
    batches = [tasks[at : at + size] for at in range(0, len(tasks), size)]
    return list(parallel_map(function, batches, if_fatal))


def _until_broken(
    function: Callable[[Task], Result], waiting: deque[Task], lost: list[Task]
) -> Iterator[Result]:
    size = min(cores(), len(waiting))
    running: dict[Future[Result], Task] = {}
    with _workers(function, size) as workers:
        try:
            while waiting or running:
                while waiting and len(running) < 4 * size:
                    future = workers.submit(_call, waiting[0])
                    running[future] = waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    result = future.result()
                    del running[future]
                    yield result
        except BrokenProcessPool:
            lost += running.values()


@contextmanager
def _workers(function: Callable[[Any], Any], size: int) -> Iterator[ProcessPoolExecutor]:
    context: Any = multiprocessing.get_context(START_METHOD)
    others = set(multiprocessing.active_children())
    started = context.Value("i") if sys.platform == "linux" and size == cores() else None
    with ProcessPoolExecutor(size, context, _start, (function, started)) as workers:
        try:
            yield workers
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


def _start(function: Callable[[Any], Any], started: Any) -> None:
    """`started` counts the workers, if there is one for every core."""
    global _function
    _function = function
    if started is not None:
        _keep_to_a_core(started)
    gc.freeze()  # or the collector would copy every page shared with the parent
    collect_seldom(50_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _keep_to_a_core(started: Any) -> None:
    """A worker and its child take turns. Left to the scheduler, two pairs often share one core."""
    if sys.platform == "linux":
        with started.get_lock(), suppress(OSError):
            allowed = sorted(os.sched_getaffinity(0))
            os.sched_setaffinity(0, [allowed[started.value % len(allowed)]])
            started.value += 1


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(task: object) -> Any:
    return _function(task)
