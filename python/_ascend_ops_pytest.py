"""The pytest plugin, which gives each test what the emulator reported while it ran.

It does nothing outside `ascend-ops emulate`. It stands outside the package, whose import would
import torch.
"""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
from collections.abc import Generator
from typing import Any

import pytest

SETUP = "ASCEND_OPS_EMULATOR_SETUP"
JOURNAL = "ASCEND_OPS_EMULATOR_JOURNAL"

# The kinds of notice that fail a test, with the words that introduce them.
MISUSE = {"Misuse": "misuse", "Leak": "misuse"}
STRICT = {
    "NotEmulated": "under --strict",
    "ReferenceFailed": "under --strict",
    "CpuFallback": "under --strict, torch_npu fell back to the CPU",
    "DeadQueue": "under --strict, torch_npu's task queue died",
}
# The words and the status with which such a call fails.
NOT_EMULATED = r"not emulated|\b200001\b"
MAX_LISTED = 20


def pytest_addoption(parser: pytest.Parser) -> None:
    # Known everywhere, so that one configuration also serves on hardware.
    parser.getgroup("ascend-ops").addoption(
        "--skip-not-emulated",
        action="store_true",
        help="under `ascend-ops emulate`, skip a test that fails by a call that is not emulated",
    )


def pytest_configure(config: pytest.Config) -> None:
    if SETUP in os.environ:
        journal = Journal()
        config.add_cleanup(journal.close)
        is_strict = json.loads(os.environ[SETUP])["emulator"].get("strict", False)
        reports = EmulatorReports(journal, is_strict, config.getoption("skip_not_emulated"))
        config.pluginmanager.register(reports, "ascend-ops-reports")


class Journal:
    """A file to which the emulator appends its notices, in this process and in its children."""

    def __init__(self) -> None:
        descriptor, self.path = tempfile.mkstemp(prefix="ascend-ops-", suffix=".jsonl")
        self.file = os.fdopen(descriptor, "rb")
        self.unfinished = b""
        self.outer = os.environ.get(JOURNAL)
        os.environ[JOURNAL] = self.path

    def read(self) -> dict[str, list[str]]:
        """The notices since the last time, by kind, without repeats."""
        *lines, self.unfinished = (self.unfinished + self.file.read()).split(b"\n")
        notices: dict[str, list[str]] = {}
        for line in dict.fromkeys(lines):
            [(kind, text)] = json.loads(line).items()
            notices.setdefault(kind, []).append(str(text))
        return notices

    def close(self) -> None:
        os.environ.pop(JOURNAL, None)
        if self.outer is not None:
            os.environ[JOURNAL] = self.outer
        self.file.close()
        os.unlink(self.path)


class EmulatorReports:
    """Changes the outcome of each phase of a test by the notices that came during it."""

    def __init__(self, journal: Journal, is_strict: bool, skips: bool) -> None:
        self.journal = journal
        self.failing = MISUSE | STRICT if is_strict else MISUSE
        self.skips = skips
        # A fixture of wider scope raises its one exception in each test that needs it.
        self.failed_fixtures: list[tuple[BaseException, str]] = []
        self.queue_died_in: str | None = None

    def pytest_runtest_logstart(self) -> None:
        # What came before is no test's, and is left to the summary of the run.
        if "DeadQueue" in self.journal.read():
            self.queue_died_in = "code outside the tests"

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        report = (yield).get_result()
        late_error = finish_queued_work()
        notices = self.journal.read()
        # Without a notice, the error only repeats one that an earlier test has had.
        if late_error and notices and report.passed:
            fail(report, f"work that the test left queued has failed: {late_error}")

        faults = [
            f"{words}: {text}"
            for kind, words in self.failing.items()
            for text in notices.get(kind, [])
        ]
        if faults:
            fail(report, "\n".join(faults[:MAX_LISTED]))
        elif self.skips and report.failed and (reason := self.reason_to_skip(call, notices)):
            report.outcome = "skipped"
            report.longrepr = (str(item.path), (item.location[1] or 0) + 1, f"Skipped: {reason}")

        if self.queue_died_in and report.failed:
            note = (
                f"torch_npu's task queue died in {self.queue_died_in}, and has dropped all work "
                "since. Run with TASK_QUEUE_ENABLE=0."
            )
            report.sections.append(("ascend-ops emulate", note))
        if "DeadQueue" in notices:
            self.queue_died_in = item.nodeid

    def reason_to_skip(self, call: pytest.CallInfo[None], notices: dict[str, list[str]]) -> str:
        error = call.excinfo.value if call.excinfo else None
        said = messages_of(error)
        # A call that the test survived, such as a probe, does not excuse another failure.
        causes = [
            text
            for text in notices.get("NotEmulated", [])
            if re.search(NOT_EMULATED, said) or re.search(name_pattern(text), said)
        ]
        reason = "; ".join(causes[:MAX_LISTED])
        if not reason:
            return next((reason for known, reason in self.failed_fixtures if known is error), "")
        if error and call.when == "setup":
            self.failed_fixtures.append((error, reason))
        return reason


def messages_of(error: BaseException | None) -> str:
    """Its own, and those of the exceptions that led to it."""
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return "\n".join(map(str, chain))


def name_pattern(notice: str) -> str:
    """Matches the C function that a notice is about, in either phase."""
    name = notice.partition(":")[0].removesuffix("GetWorkspaceSize")
    return rf"\b(?=acl|Hccl){re.escape(name)}(GetWorkspaceSize)?\b"


def finish_queued_work() -> Exception | None:
    """Work runs only when it is waited for, so a later test would get the blame for it."""
    npu = getattr(sys.modules.get("torch_npu"), "npu", None)
    try:
        if npu and npu.is_initialized() and not npu.is_current_stream_capturing():
            for device in range(npu.device_count()):
                # Waiting for a device that is not in use would open it.
                if device == npu.current_device() or npu.memory_reserved(device):
                    npu.synchronize(device)
    except Exception as error:
        return error
    return None


def fail(report: pytest.TestReport, text: str) -> None:
    if report.failed:
        report.sections.append(("ascend-ops emulate", text))
        return
    report.outcome = "failed"
    report.longrepr = text
    # Otherwise pytest would count it as an expected failure.
    vars(report).pop("wasxfail", None)
