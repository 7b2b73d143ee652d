"""The launcher reports a rank that fails or hangs, and leaves none behind."""

import os
import re

import pytest

import ranks

HANG = "import os, time; print('pid', os.getpid()); time.sleep(600)"


def test_a_failed_rank_ends_the_others():
    script = f"import os; assert os.environ['RANK'] == '0', 'broken'; {HANG}"
    with pytest.raises(ranks.RankError, match=r"(?s)\[None, 1\].*--- rank 1.*Error: broken"):
        ranks.launch(["-c", script], "cpu")


def test_hung_ranks_are_ended():
    with pytest.raises(ranks.RankError, match="did not finish in 3 s") as error:
        ranks.launch(["-c", HANG], "cpu", timeout=3)
    pids = re.findall(r"pid (\d+)", str(error.value))
    assert len(pids) == 2
    for pid in pids:
        with pytest.raises(ProcessLookupError):
            os.kill(int(pid), 0)
