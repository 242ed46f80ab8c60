import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

from distributed import Client

import cardiorisk as cr

METHODS = ["recommended", "forest", "mlp"]


def test_a_cluster_that_loses_a_worker_gives_the_same_figures(cleveland, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    with ExitStack() as stack:

        def start(*words):
            command = [sys.executable, "-m", "dask", *words, *local]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", str(port))
        victim, _ = (start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2))
        watcher = stack.enter_context(Client(address, timeout=60, set_as_default=False))
        watcher.wait_for_workers(2, timeout=60)

        def kill_midway():
            for _ in range(3000):
                if sum(len(tasks) > 1 for tasks in watcher.processing().values()) == 2:
                    time.sleep(1)
                    return victim.kill()
                time.sleep(0.02)
            return None

        killer = threading.Thread(target=kill_midway)
        killer.start()
        remote = cr.study(cleveland, METHODS, quick=True, repeats=4, scheduler=address)
        killer.join()
        assert victim.poll() is not None
    assert remote.results == cr.study(cleveland, METHODS, quick=True, repeats=4, jobs=1).results
