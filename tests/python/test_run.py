"""`geodet run` and `geodet.compat.enable`, on a made-up healpy that starts in no time."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import geodet
from both_ways import geodet_run
from geodet.compat._redirect.packages import PACKAGES

LEFT = "healpy.map2alm (left to the package)"
ONE_CALL = "import healpy, numpy; assert len(healpy.map2alm(numpy.ones(12))) == 6"


def make_healpy(folder, version="1.20.0"):
    (folder / "healpy").mkdir()
    (folder / "healpy/_sphtools.py").write_text("def map2alm(m, **options): return 'real'")
    (folder / "healpy/__init__.py").write_text(f"""
from . import _sphtools
__version__ = {version!r}
def map2alm(maps): return _sphtools.map2alm(maps)
anafast, smoothing, alm2map, alm2cl, reorder = (lambda: None for _ in range(5))
""")


@pytest.fixture
def python(tmp_path):
    make_healpy(tmp_path)

    def run(code, *options, **variables):
        (tmp_path / "main.py").write_text(code)
        command = [*options, sys.executable, "main.py"]
        done, calls = geodet_run(*command, folder=tmp_path, env=os.environ | variables)
        assert done.returncode == 0, done.stderr
        return done.stdout, calls

    return run


def start(*arguments, **options):
    return subprocess.Popen([os.environ["GEODET_PROGRAM"], "run", *arguments], **options)


def test_nothing_is_imported_before_the_program_asks(python):
    code = "import sys; print(*sys.modules); print([p for p in sys.path[1:] if 'startup' not in p])"
    output, calls = python(code)
    alone = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    modules, path = output.splitlines()
    assert set(modules.split()) - set(alone[0].split()) <= {"sitecustomize", "_geodet_startup"}
    assert (path, calls) == (alone[1], {})


def test_the_start_awaits_every_package():
    names = {}
    source = Path(__file__).parents[2] / "api/python/startup/_geodet_startup.py"
    exec(source.read_text().partition("\ndef ")[0], names)
    for name, package in PACKAGES.items():
        assert set(package.modules) & set(names["AWAITED"]), name


def test_another_sitecustomize_still_runs_once(python, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text("print('ran'); mark = 7")
    path = f"{tmp_path / 'site'}:{os.environ['PYTHONPATH']}"
    code = f"import sitecustomize; print(sitecustomize.mark); {ONE_CALL}"
    assert python(code, PYTHONPATH=path) == ("ran\n7\n", {"healpy.map2alm": 1})


def test_calls_are_summed_over_threads_and_processes_however_they_end(python):
    _, calls = python(f"""
import multiprocessing, os, signal, subprocess, sys, threading
def work(times=1):
    for _ in range(times): exec({ONE_CALL!r})
def killed():
    work()
    os.kill(os.getpid(), signal.SIGKILL)
if __name__ == "__main__":
    work()
    workers = [threading.Thread(target=work, args=(50,)) for _ in range(4)]
    for worker in workers: worker.start()
    for worker in workers: worker.join()
    for method in ("fork", "spawn", "forkserver"):
        worker = multiprocessing.get_context(method).Process(target=killed)
        worker.start()
        worker.join()
    subprocess.run(["sh", "-c", '"$0" -c "$1"', sys.executable, {ONE_CALL!r}], check=True)
    work()
""")
    assert calls == {"healpy.map2alm": 206}


def test_a_run_inside_another_counts_in_both(python, tmp_path):
    _, calls = python(ONE_CALL, os.environ["GEODET_PROGRAM"], "run", "--report", "inner.json")
    assert calls == json.loads((tmp_path / "inner.json").read_text()) == {"healpy.map2alm": 1}


def test_a_report_does_not_replace_the_commands_log(tmp_path):
    with (tmp_path / "log").open("w") as log:
        print("earlier", file=log, flush=True)
        assert start("--report", "/dev/stdout", "true", stdout=log).wait() == 1
    assert (tmp_path / "log").read_text() == "earlier\n"


def test_a_command_that_does_not_start_leaves_no_report(tmp_path):
    (tmp_path / "main.py").touch()
    done, calls = geodet_run("main.py", folder=tmp_path)
    assert (done.returncode, calls) == (127, None) and "put python or ./ before it" in done.stderr


def test_a_call_that_geodet_cannot_serve_goes_to_the_package(python):
    output, calls = python(f"{ONE_CALL}; print(healpy.map2alm(numpy.ones(13)))")
    assert (output, calls) == ("real\n", {"healpy.map2alm": 1, LEFT: 1})


def test_so_does_an_unknown_version(tmp_path):
    make_healpy(tmp_path, "2.0.0")
    code = "import healpy, numpy; print(healpy.map2alm(numpy.ones(12)))"
    done, calls = geodet_run(sys.executable, "-c", code, folder=tmp_path)
    assert (done.stdout, calls) == ("real\n", {LEFT: 1})


def test_check_reaches_the_library(python):
    output, calls = python(
        f"import os; print(os.environ['GEODET_CHECK']); {ONE_CALL}", "--check", "1"
    )
    assert (output, calls) == ("1\n", {"healpy.map2alm": 1})


def test_a_failed_check_is_raised_and_reported(python):
    code = """
import geodet, healpy, numpy
def wrong(*_, **__): raise geodet.MismatchError("gross")
geodet.sphere.analysis = wrong
try: healpy.map2alm(numpy.ones(12))
except geodet.MismatchError: print("raised")
"""
    assert python(code) == ("raised\n", {"healpy.map2alm (failed its check)": 1})


def test_enable_covers_what_is_already_imported_and_only_the_named_packages(tmp_path):
    make_healpy(tmp_path)
    code = """
import importlib.util, sys, numpy, geodet
from healpy import map2alm
geodet.compat.enable("cuhpx")
assert map2alm(numpy.ones(12)) == "real" and "torch" not in sys.modules
assert importlib.util.find_spec("cuhpx") and not importlib.util.find_spec("pointops")
geodet.compat.enable()
geodet.compat.enable()
assert len(map2alm(numpy.ones(12))) == 6
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_enable_names_the_packages_that_it_knows():
    with pytest.raises(geodet.ArgumentError, match=r"'healpix'.*cuhpx, healpy"):
        geodet.compat.enable("cuhpx", "healpix")


def test_a_python_without_geodet_says_so_when_it_matters(tmp_path):
    make_healpy(tmp_path)
    code = "print('started', flush=True)\ntry: import healpy\nexcept ImportError: pass"
    bare = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    done, _ = geodet_run(sys.executable, "-c", code, folder=tmp_path, env=bare)
    assert done.stdout == "started\n" and "cannot import geodet" in done.stderr


@pytest.mark.parametrize("options", [[], ["--report", "report.json"]])
@pytest.mark.parametrize(
    ("command", "status"),
    [
        (["sh", "-c", 'read line; test "$line $1" = "text --check" && exit 7', "-", "--check"], 7),
        (["sh", "-c", "kill -SEGV $$"], -signal.SIGSEGV),
        (["no-such-command"], 127),
        (["/"], 126),
    ],
)
def test_the_status_is_the_commands(tmp_path, options, command, status):
    with start(*options, *command, cwd=tmp_path, stdin=subprocess.PIPE) as run:
        run.communicate(b"text\n")
    assert run.returncode == status


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_signals_reach_the_command_and_the_report_is_written(tmp_path, number):
    code = f"""import signal, sys
signal.signal({number:d}, lambda *_: sys.exit(9)); print(flush=True); signal.pause()"""
    options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "env": os.environ | {"TMPDIR": "."}}
    with start("--report", "report.json", sys.executable, "-c", code, **options) as run:
        run.stdout.readline()
        time.sleep(0.05)
        run.send_signal(number)
    assert run.returncode == 9
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("report.json", "{}\n")
    ]


def test_the_command_keeps_its_processors_and_signals(tmp_path):
    command = ["grep", "-E", "Cpus_allowed_list|SigBlk|SigIgn", "/proc/self/status"]
    done, _ = geodet_run(*command, folder=tmp_path, env=os.environ | {"OMP_PROC_BIND": "true"})
    assert done.stdout == subprocess.check_output(command, text=True)


def test_only_a_terminal_gets_a_summary(tmp_path):
    make_healpy(tmp_path)
    assert geodet_run(sys.executable, "-c", ONE_CALL, folder=tmp_path)[0].stderr == ""
    ours, theirs = pty.openpty()
    assert start(sys.executable, "-c", ONE_CALL, cwd=tmp_path, stderr=theirs).wait() == 0
    assert os.read(ours, 999).decode().splitlines()[1].split() == ["1", "healpy.map2alm"]
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "name a command"),
        (["--check", "0", "touch", "ran"], "--check takes a whole number"),
        (["--check", "touch", "ran"], "--check takes a whole number"),
        (["--report", "missing/report.json", "touch", "ran"], "cannot write missing/report.json"),
        (["--report", "ran", "touch", "ran"], "it is an input"),
        (["--report", "train.py", "touch", "ran"], "train.py is Python"),
    ],
)
def test_a_mistake_is_refused_before_the_command_starts(run_program, arguments, words):
    run_program("run", *arguments, refusal=words)
