"""The two engines, each through its own commands."""

import json
import math
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

PROMPT_TOKENS, REPLY_TOKENS = 512, 128

CHUNK, CHUNKS = 512, 2
"""llama-perplexity cuts a text into chunks, and scores the second half of each."""


@dataclass(frozen=True)
class Speed:
    """In tokens per second."""

    prefill: float
    decode: float


def run(*command: object, **variables: str) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    # A passive OpenMP costs llama.cpp up to half of its decode speed.
    inherited = {name: value for name, value in os.environ.items() if name != "OMP_WAIT_POLICY"}
    try:
        done = subprocess.run(
            words, capture_output=True, text=True, errors="replace", env=inherited | variables
        )
    except FileNotFoundError:
        raise SystemExit(f"{words[0]} was not found") from None
    if done.returncode:
        raise SystemExit(f"{words[0]} failed:\n{done.stderr[-2000:]}")
    return done


def _find(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    if not found:
        raise SystemExit(f"expected {pattern!r} in:\n{text[-2000:]}")
    return found[1]


class Text:
    """A file, and its tokens by the model's own tokenizer."""

    def __init__(self, path: Path, folder: Path) -> None:
        self.path = path
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self.ids: list[int] = self._tokenizer.encode(path.read_text()).ids
        if len(self.ids) < CHUNK * CHUNKS:
            raise SystemExit(f"the text needs {CHUNK * CHUNKS} tokens, but has {len(self.ids)}")

    def count(self, words: str) -> int:
        return len(self._tokenizer.encode(words).ids)

    def part(self, start: int, count: int) -> str:
        ids = self.ids[start : start + count]
        words: str = self._tokenizer.decode(ids)
        if self._tokenizer.encode(words).ids != ids:
            raise SystemExit(f"{count} tokens from {start} on are cut within a word")
        return words


@dataclass(frozen=True)
class Ours:
    program: Path
    folder: Path
    flags: list[str]
    threads: int

    def _run(self, *flags: object) -> subprocess.CompletedProcess[str]:
        command = [self.program, self.folder, *self.flags, *flags]
        return run(*command, RAYON_NUM_THREADS=str(self.threads))

    def _loss(self, text: Text, start: str, whole: str) -> tuple[float, int]:
        """Of the tokens of `whole` that follow `start`, and their number."""
        prompts = [f"--prompt={prompt}" for prompt in (start, whole)]
        first, both = map(float, self._run("--perplexity", *prompts).stdout.split())
        unscored, count = text.count(start), text.count(whole)
        loss = (count - 1) * math.log(both) - (unscored - 1) * math.log(first)
        return loss, count - unscored

    def perplexity(self, text: Text) -> float:
        """Of the tokens that llama-perplexity scores: the second half of each chunk."""
        losses = [
            self._loss(text, text.part(start, CHUNK // 2 + 1), text.part(start, CHUNK))
            for start in range(0, CHUNK * CHUNKS, CHUNK)
        ]
        loss, count = map(sum, zip(*losses, strict=True))
        return math.exp(loss / count)

    def perplexity_of_reply(self, text: Text) -> float:
        """What the kernels for prompts make of a greedy reply, which those for decoding wrote."""
        prompt = text.part(0, CHUNK // 2 + 1)
        reply = self._run(f"--prompt={prompt}", "--max-tokens", 32).stdout.removesuffix("\n")
        loss, count = self._loss(text, prompt, prompt + reply)
        return math.exp(loss / count)

    def _rate(self, phase: str, tokens: int, prompt: str, max_tokens: int) -> float:
        report = self._run(f"--prompt={prompt}", "--max-tokens", max_tokens, "--ignore-eos").stderr
        return float(_find(rf"{phase}: {tokens} tokens in .* ([\d.]+) tokens/s", report))

    def speed(self, text: Text) -> Speed:
        return Speed(
            self._rate("prefill", PROMPT_TOKENS, text.part(0, PROMPT_TOKENS), 1),
            # A reply's first token comes with its prompt.
            self._rate("decode", REPLY_TOKENS, text.part(0, 1), REPLY_TOKENS + 1),
        )


@dataclass(frozen=True)
class LlamaCpp:
    model: Path
    threads: int
    build: Path
    """The folder of its programs."""

    def _run(self, program: str, *flags: object) -> subprocess.CompletedProcess[str]:
        return run(self.build / program, "-m", self.model, "-t", self.threads, *flags)

    def tokens(self, text: Text) -> list[int]:
        flags = ["-f", text.path, "--ids", "--no-escape"]
        printed = run(self.build / "llama-tokenize", "-m", self.model, *flags)
        return list(json.loads(printed.stdout))

    def perplexity(self, text: Text) -> tuple[float, str]:
        """With the instruction sets that this build uses."""
        sizes = ["-c", CHUNK, "-b", CHUNK, "--chunks", CHUNKS]
        done = self._run("llama-perplexity", "-f", text.path, "--no-escape", "--no-warmup", *sizes)
        log = done.stdout + done.stderr
        return float(_find(r"PPL = ([\d.]+)", log)), _find(r"system_info:.*CPU : (.*)", log)

    def speed(self) -> Speed:
        """For each phase, the faster of its two forms of attention."""
        sizes = ["-p", PROMPT_TOKENS, "-n", REPLY_TOKENS]
        done = self._run("llama-bench", *sizes, "-fa", "0,1", "-r", 1, "-o", "json")
        tests = json.loads(done.stdout)
        return Speed(
            max(test["avg_ts"] for test in tests if test["n_prompt"]),
            max(test["avg_ts"] for test in tests if test["n_gen"]),
        )
