"""Starts ranks on this machine, as torchrun would, with all their traffic on loopback.

`launch` runs a script on each rank. `run` calls a function on each, and returns what they return.
On "cuda" each rank has a GPU of its own if there are enough, and otherwise they share the first.
"""

import contextlib
import faulthandler
import multiprocessing
import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import torch
import torch.distributed as dist

LOOPBACK = {
    "MASTER_ADDR": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
    "NCCL_SOCKET_IFNAME": "=lo",
    "NCCL_SOCKET_FAMILY": "AF_INET",
    "NCCL_NET": "Socket",
    "NCCL_NET_PLUGIN": "none",
    "NCCL_IB_DISABLE": "1",
    "NCCL_RAS_ENABLE": "0",
    "NCCL_MNNVL_ENABLE": "0",
    "NCCL_NVLS_ENABLE": "0",
}


class RankError(AssertionError):
    """A rank failed or ran out of time. The message holds every rank's output."""


def layout(device, count=2):
    """The number of nodes that the ranks appear to be on, and the ranks on each."""
    if device == "cuda" and torch.cuda.device_count() >= count:
        return 1, count
    # NCCL lets ranks share a GPU only if it takes them to be on different hosts. CPU ranks do the
    # same, so that this layout is tested everywhere.
    return count, 1


def rank_variables(device, count, rank, port):
    nodes, per_node = layout(device, count)
    node, local_rank = divmod(rank, per_node)
    variables = {
        "RANK": rank,
        "WORLD_SIZE": count,
        "GROUP_RANK": node,
        "LOCAL_RANK": local_rank,
        "LOCAL_WORLD_SIZE": per_node,
        "MASTER_PORT": port,
        "TORCHELASTIC_RUN_ID": "test",
        "TORCHELASTIC_RESTART_COUNT": 0,
        "TORCHELASTIC_USE_AGENT_STORE": True,
        "OMP_NUM_THREADS": 1,
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "PYTHONUNBUFFERED": 1,
        "PYTHONFAULTHANDLER": 1,
    }
    if device == "cpu":
        variables["CUDA_VISIBLE_DEVICES"] = ""
    elif nodes > 1:
        variables["NCCL_HOSTID"] = f"rank{rank}"
    return LOOPBACK | {name: str(value) for name, value in variables.items()}


def open_store():
    """Left to rank 0, the store would listen on every interface, at a port that may be taken."""
    listener = socket.create_server((LOOPBACK["MASTER_ADDR"], 0))
    host, port = listener.getsockname()
    options = {"is_master": True, "wait_for_workers": False, "master_listen_fd": listener.detach()}
    try:
        return dist.TCPStore(host, port, **options)
    except NotImplementedError:  # in PyTorch 2.5, only the older server takes a socket
        return dist.TCPStore(host, port, **options, use_libuv=False)


def wait_for(processes, timeout):
    """Return what went wrong, or None. One failure ends the wait, as its peers would hang."""
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        statuses = [process.poll() for process in processes]
        if any(statuses):
            return f"the ranks' statuses are {statuses}"
        if None not in statuses:
            return None
        time.sleep(0.05)
    return f"the ranks did not finish in {timeout} s"


def end(process):
    """End a rank and whatever it started. Under `run`, it first prints its stacks."""
    process.send_signal(signal.SIGUSR1)
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(1)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Fork:
    """A rank that serves a call, forked from a process that has imported PyTorch.

    That saves several seconds for each rank. It has what `launch` needs of `subprocess.Popen`.
    """

    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch._dynamo", "lightning"])

    def __init__(self, arguments, env, cwd, stdout, **_):
        with mock.patch.dict(os.environ, env):  # OpenMP reads its variables when it is loaded
            self.process = self.context.Process(
                target=Fork.main, args=(arguments[-1], env, cwd, stdout.name)
            )
            self.process.start()
        self.pid = self.process.pid

    @staticmethod
    def main(call_folder, variables, folder, log):
        os.setsid()
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(variables)
        for descriptor in 1, 2:
            os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), descriptor)
        sys.argv[1:] = [call_folder]
        serve(Path(call_folder))

    def poll(self):
        return self.process.exitcode

    def wait(self, timeout=None):
        self.process.join(timeout)

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)


def launch(arguments, device, count=2, *, timeout=180, environment=None, start=subprocess.Popen):
    """Run Python with these arguments on each rank, and return each one's output."""
    store = open_store()
    with tempfile.TemporaryDirectory() as folder:
        logs = [Path(folder, f"rank{rank}.log") for rank in range(count)]
        processes = []
        with contextlib.ExitStack() as stack:
            for rank, log in enumerate(logs):
                variables = rank_variables(device, count, rank, store.port)
                process = start(
                    [sys.executable, *map(str, arguments)],
                    env=os.environ | variables | (environment or {}),
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    stdout=stack.enter_context(log.open("wb")),
                    stderr=subprocess.STDOUT,
                    start_new_session=True,
                )
                stack.callback(end, process)
                processes.append(process)
            problem = wait_for(processes, timeout)
        outputs = [log.read_text(errors="replace") for log in logs]
    if problem:
        sections = (f"--- rank {rank}\n{output}" for rank, output in enumerate(outputs))
        raise RankError("\n".join([problem, *sections]))
    return outputs


def run(function, device, count=2, **options):
    """Call a module's `function(device)` on each rank, in a new process, and return the results."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "call").write_bytes(pickle.dumps((function, device)))
        forks = device == "cpu" and "environment" not in options
        launch(
            [__file__, folder], device, count, **options, start=Fork if forks else subprocess.Popen
        )
        return [pickle.loads((folder / str(rank)).read_bytes()) for rank in range(count)]


@contextlib.contextmanager
def process_group(device, nccl="nccl"):
    """On a rank: join the others over gloo or NCCL, and give this rank's device."""
    if device == "cuda":
        own = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(own)
    else:
        own = torch.device("cpu")
    dist.init_process_group(nccl if device == "cuda" else "gloo")
    yield own
    # PyTorch 2.5 joins gloo's threads while it holds the GIL, which one of them may still need to
    # free the last collective's tensors. Nothing waits for that, so give it time.
    time.sleep(0.3)
    # Not after an error: that could wait for the other ranks, and hide the traceback.
    dist.destroy_process_group()


def report(result):
    Path(sys.argv[1], os.environ["RANK"]).write_bytes(pickle.dumps(result))


def vanish(result):
    """On a rank under `run`: end at once, with no clean-up, as if killed."""
    report(result)
    os._exit(0)


def serve(folder):
    faulthandler.register(signal.SIGUSR1, chain=True)
    function, device = pickle.loads((folder / "call").read_bytes())
    report(function(device))


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
