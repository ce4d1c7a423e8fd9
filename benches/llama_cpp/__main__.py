"""The decoder beside llama.cpp on SmolLM2-135M: tokens per second, and perplexities.

    pip install gguf safetensors 'tokenizers>=1'
    cargo build --release -p ascend-ops-generate
    python benches/llama_cpp MODEL_FOLDER

llama.cpp's programs come from PATH, or from each --build.
The engines take turns, and ratios are the median over them.
"""

import argparse
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from convert import write_gguf
from engines import LlamaCpp, Ours, Speed, Text, run

ROOT = Path(__file__).resolve().parents[2]

FORMATS = {"bf16": "BF16", "w8a8": "Q8_0", "w4a16": "Q4_0"}
"""Each of ours, and its peer."""

TARGETS = {"prefill": 1.0, "decode": 1.1}

MOST_DISAGREEMENT = {"bf16": 0.02, "w8a8": 0.1, "w4a16": 0.2}
"""Between the perplexities. Only in bf16 do the engines have the same weights."""


@dataclass
class Race:
    name: str
    ours: Ours
    peers: list[LlamaCpp]
    """Builds of llama.cpp. In each phase the fastest counts."""
    perplexities: list[float] = field(default_factory=list)
    rounds: list[tuple[Speed, Speed]] = field(default_factory=list)

    def compare(self, text: Text) -> list[str]:
        """Stops unless the engines agree. Returns the instruction sets that each peer uses."""
        ours = self.ours.perplexity(text)
        if self.ours.perplexity_of_reply(text) > ours / 2:
            raise SystemExit(f"in {self.name} our own greedy reply is unlikely: decoding is wrong")
        if self.peers[0].tokens(text) != text.ids:
            raise SystemExit("llama.cpp cuts the text into other tokens")
        found = [peer.perplexity(text) for peer in self.peers]
        for theirs, _ in found:
            if abs(ours / theirs - 1) > MOST_DISAGREEMENT[self.name]:
                raise SystemExit(f"{self.name}: our perplexity is {ours}, but llama.cpp's {theirs}")
        self.perplexities = [ours, min(theirs for theirs, _ in found)]
        return [features for _, features in found]

    def _fastest_peer(self) -> Speed:
        speeds = [peer.speed() for peer in self.peers]
        return Speed(max(it.prefill for it in speeds), max(it.decode for it in speeds))

    def run_round(self, text: Text) -> None:
        if len(self.rounds) % 2:
            ours = self.ours.speed(text)
            theirs = self._fastest_peer()
        else:
            theirs = self._fastest_peer()
            ours = self.ours.speed(text)
        print(f"{self.name}: ours {ours}, llama.cpp {theirs}", file=sys.stderr)
        self.rounds.append((ours, theirs))

    def row(self) -> str:
        cells = [f"{self.name} / {FORMATS[self.name]}"]
        for phase, target in TARGETS.items():
            rates = [[getattr(speed, phase) for speed in both] for both in self.rounds]
            ratios = [ours / theirs for ours, theirs in rates]
            ratio = median(ratios)
            cells.append(" / ".join(f"{median(side):.0f}" for side in zip(*rates, strict=True)))
            missed = ", missed" if ratio < target else ""
            cells.append(f"**{ratio:.2f}x** ({min(ratios):.2f} to {max(ratios):.2f}{missed})")
        cells.append(" / ".join(f"{value:.2f}" for value in self.perplexities))
        return f"| {' | '.join(cells)} |"


def prepare(arguments: argparse.Namespace, work: Path) -> list[Race]:
    original = work / "BF16.gguf"
    write_gguf(arguments.folder, original)
    races = []
    for name in arguments.formats:
        model = work / f"{FORMATS[name]}.gguf"
        flags = []
        if model != original:
            run(arguments.builds[0] / "llama-quantize", original, model, FORMATS[name])
            flags = ["--quantize", name]
        ours = Ours(arguments.program, arguments.folder, flags, arguments.threads)
        peers = [LlamaCpp(model, arguments.threads, build) for build in arguments.builds]
        races.append(Race(name, ours, peers))
    return races


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="SmolLM2, as Hugging Face has it")
    parser.add_argument("--program", type=Path, default=ROOT / "target/release/ascend-ops-generate")
    parser.add_argument("--text", type=Path, default=ROOT / "LICENSE-APACHE", help="to be scored")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument(
        "--build",
        dest="builds",
        action="append",
        type=Path,
        help="a folder with llama.cpp's programs; may be repeated",
    )
    arguments = parser.parse_args()
    if not arguments.builds:
        program = shutil.which("llama-bench") or parser.error("llama-bench is not on PATH")
        arguments.builds = [Path(program).parent]
    if min(arguments.threads, arguments.rounds) < 1:
        parser.error("--threads and --rounds must be 1 or more")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as work:
        # On one line, so that any run of its tokens is also the tokens of its own text.
        path = Path(work, "text.txt")
        path.write_text(" ".join(arguments.text.read_text().split()))
        text = Text(path, arguments.folder)
        races = prepare(arguments, Path(work))
        features = sorted({features for race in races for features in race.compare(text)})
        if " avx2 " in Path("/proc/cpuinfo").read_text() and "AVX2 = 1" not in " ".join(features):
            raise SystemExit("no build of llama.cpp uses AVX2, so this would be no fair race")
        for _ in range(arguments.rounds):
            for race in races:
                race.run_round(text)
    print(f"Threads: {arguments.threads}. llama.cpp uses: {' and '.join(features)}\n")
    titles = [f"{phase}, tokens/s | {phase} ratio" for phase in map(str.capitalize, TARGETS)]
    print(f"| Ours / llama.cpp | {' | '.join(titles)} | Perplexity |")
    print("|---|--:|--:|--:|--:|--:|")
    print(*(race.row() for race in races), sep="\n")


if __name__ == "__main__":
    main()
