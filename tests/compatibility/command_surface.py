"""The subcommands and flags of the `ascend-ops` command."""

import re
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

COMMAND = [sys.executable, "-m", "_ascend_ops_command"]

# For each subcommand: the `arguments` that it takes, its `defaults`, and what is `required`.
Surface = dict[str, dict[str, Any]]

OPTION = re.compile(r"^ +(?:(-\w), )?(--[\w-]+)(?: <(.+?)>)?(?:  |$)", re.MULTILINE)

# Values to try, by a flag's name or else by its placeholder's.
VALUES = {
    "--chip": ["a2", "a3", "950"],
    "--device": ["reference", "cpu", "npu:0", "emulator", "emulator:950"],
    "--format": ["safetensors", "npy", "bin"],
    "--family": ["950"],
    "--give": ["beta"],
    "--mode": ["paged"],
    "--soc": ["a2", "a3", "950", "Ascend910B3"],
    "DIR": ["folder"],
    "ERROR": ["1e-3"],
    "FILE": ["file"],
    "ID": ["1"],
    "N": ["2"],
    "NAME=SIZE": ["rows=[2,8]"],
    "NAME=VALUE": ["epsilon=0.5"],
    "OP": ["swiglu"],
    "PATH": ["file"],
    "RELEASE": ["8.1", "8.5", "9.0", "9.1", "9.2"],
    "RULE": ["stream-race"],
    "SHARE": ["0.5"],
    "SIZE": ["512MiB"],
    "SYMBOL": ["aclnnAdd"],
    "[NAME=]DTYPE": ["x=f16"],
    "[NAME=]DTYPE[SHAPE]": ["x=f16[8,512]"],
}


def help_after(arguments: list[str]) -> subprocess.CompletedProcess[str]:
    """The parser reads from the left, so `--help` succeeds only if it took all that came before."""
    return subprocess.run([*COMMAND, *arguments, "--help"], capture_output=True, text=True)


def options(text: str) -> Iterator[tuple[str, str, str, str]]:
    """Each one's short name, long name, placeholder and description."""
    _, *parts = OPTION.split(text)
    return zip(parts[0::4], parts[1::4], parts[2::4], parts[3::4], strict=True)


def defaults(text: str) -> dict[str, str]:
    """Those that are a value, and not a sentence."""
    found = ((flag, re.search(r"\[default: (\S+)\]", about)) for _, flag, _, about in options(text))
    return {flag: match[1] for flag, match in found if match}


def required(text: str) -> list[str]:
    """From the line of usage: the flags, and a `<>` for each positional argument."""
    usage = next(line for line in text.splitlines() if line.startswith("Usage:"))
    words = re.findall(r"(--[\w-]+)(?: <.+?>)?|<\w+>", re.sub(r" \[.*?\]", "", usage))
    return [word or "<>" for word in words]


def surface() -> Surface:
    listing = help_after([]).stdout.partition("Commands:")[2].partition("Options:")[0]
    found: Surface = {}
    for subcommand in re.findall(r"^  ([\w-]+)", listing, re.MULTILINE):
        if subcommand == "help":
            continue
        text = help_after([subcommand]).stdout
        arguments = []
        for short, flag, placeholder, _ in options(text):
            if flag == "--help":
                continue
            values = (VALUES.get(flag) or VALUES[placeholder]) if placeholder else [""]
            arguments += [f"{flag} {value}".strip() for value in values]
            if short:
                arguments.append(f"{short} {values[0]}".strip())
            twice = f"{flag} {values[0]} {flag} {values[0]}"
            if placeholder and help_after([subcommand, *twice.split()]).returncode == 0:
                arguments.append(twice)
        found[subcommand] = {
            "arguments": arguments,
            "defaults": defaults(text),
            "required": required(text),
        }
    return found


def breaks(released: Surface) -> Iterator[str]:
    """Flags are tried and not looked up, since an old name may live on as a hidden alias."""
    for subcommand, old in released.items():
        described = help_after([subcommand])
        if described.returncode:
            yield f"`{subcommand}` is gone"
            continue
        for arguments in old["arguments"]:
            # With `=`, a flag that has stopped taking a value cannot pass it on as a positional.
            words = re.sub(r"(-\S+) ([^-\s])", r"\1=\2", arguments).split()
            if help_after([subcommand, *words]).returncode:
                yield f"`{subcommand} {arguments}` is refused"
        for flag, value in old["defaults"].items():
            if defaults(described.stdout).get(flag) != value:
                yield f"`{subcommand} {flag}` no longer defaults to {value}"
        now = required(described.stdout)
        if any(now.count(word) > old["required"].count(word) for word in now):
            yield f"`{subcommand}` requires more arguments"
