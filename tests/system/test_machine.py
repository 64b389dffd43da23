import pytest

from tests.helpers import write_files
from tfidf_cli.cli.options import processes
from tfidf_cli.system import machine

GB = 1 << 30


@pytest.mark.skipif(not hasattr(machine.os, "sched_getaffinity"), reason="Windows has no cgroups")
@pytest.mark.parametrize(
    ("membership", "files", "jobs"),
    [
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 8),
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/pod/app", {"pod/memory.max": str(GB), "pod/app/memory.max": "max"}, 1),
        ("3:memory:/docker/1", {"memory/memory.limit_in_bytes": str(2 * GB)}, 3),
        ("2:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "200", "cpu/cpu.cfs_period_us": "100"}, 2),
        ("2:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 8),
    ],
)
def test_the_default_jobs_fit_a_container(tmp_path, monkeypatch, membership, files, jobs):
    write_files(tmp_path, {"own.txt": membership} | files)
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_PROCESS_CGROUPS", tmp_path / "own.txt")
    monkeypatch.setattr(machine.os, "sched_getaffinity", lambda process: range(64))
    monkeypatch.setattr(machine.os, "sysconf", lambda name: 1 << 20)
    assert processes(None) == jobs
