"""`run_manual_python.py EXAMPLES RESULTS` runs the manual's Python, under `ascend-ops emulate`.

torch_npu is slow to import, so all examples share this process. Each has its own global names.
"""

import contextlib
import doctest
import io
import json
import os
import sys
import traceback
from pathlib import Path

import torch
import torch_npu  # noqa: F401


def run(place, text):
    names = {"__name__": "__main__"}
    if text.startswith(">>>"):
        session = doctest.DocTestParser().get_doctest(text, names, place, None, 0)
        assert not doctest.DocTestRunner().run(session).failed
    else:
        exec(compile(text, place, "exec"), names)
    # A fault in queued work belongs to this example.
    torch.npu.synchronize()


examples, results = map(Path, sys.argv[1:])
outcomes = {}
for place, folder, text in json.loads(examples.read_text()):
    os.chdir(folder)
    torch.manual_seed(0)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            run(place, text)
            status = 0
        except Exception:
            traceback.print_exc(file=printed)
            status = 1
    outcomes[place] = status, printed.getvalue()
results.write_text(json.dumps(outcomes))
