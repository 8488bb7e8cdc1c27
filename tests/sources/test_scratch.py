import os
import subprocess
import sys
import time

from crimecast.sources.tables import scratch

UNPACKS_AND_WAITS = """
import runpy, sys
with runpy.run_path(sys.argv[1])["Scratch"]() as scratch:
    (scratch.folder / "copy.csv").write_text("victim,date")
    print(flush=True)
    sys.stdin.read()
"""


def test_a_killed_process_leaves_no_copy_behind(tmp_path):
    command = [sys.executable, "-c", UNPACKS_AND_WAITS, scratch.__file__]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}, **pipes) as reader:
        reader.stdout.readline()
        assert list(tmp_path.rglob("copy.csv"))
        reader.kill()
    for _ in range(600):
        if not any(tmp_path.iterdir()):
            break
        time.sleep(0.05)
    assert not any(tmp_path.iterdir())
