"""The measurements as a Markdown table and as a chart."""

from pathlib import Path

from measure import Measurement

Results = dict[str, list[Measurement]]
"""For each SIMD level, the fastest first, the same cases in the same order."""


def _duration(seconds: float) -> str:
    if seconds < 0.9995e-3:
        return f"{seconds * 1e6:.3g} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def table(results: Results) -> str:
    speedups = [f"Speed-up, {level}" for level in results]
    rows = [
        ["Operator", "Shape", "Ours", "Eager", "Compiled", "Target", *speedups],
        ["---", "---", *["--:"] * (4 + len(speedups))],
    ]
    for first, *others in zip(*results.values(), strict=True):
        missed = " (missed)" if first.speedup < first.target else ""
        rows.append(
            [
                first.operator if " " in first.operator else f"`{first.operator}`",
                first.shape,
                *map(_duration, (first.ours, first.eager, first.compiled)),
                f"{first.target:g}x",
                f"**{first.speedup:.2f}x**{missed}",
                *(f"{other.speedup:.2f}x" for other in others),
            ]
        )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def draw(results: Results, path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    cases = next(iter(results.values()))
    places, height = range(len(cases)), 0.8 / len(results)
    figure = Figure(figsize=(9, 1.5 + 0.3 * len(cases)), layout="constrained")
    axes = figure.subplots()
    for index, (level, measurements) in enumerate(results.items()):
        centres = [place - 0.4 + (index + 0.5) * height for place in places]
        # On a logarithmic axis, bars start at "as fast as the peer".
        lengths = [measurement.speedup - 1 for measurement in measurements]
        axes.barh(centres, lengths, height, left=1, label=level, alpha=0.55**index, color="C0")
    axes.scatter([case.target for case in cases], places, 200, "k", marker="|", label="target")
    axes.set_xscale("log")
    axes.use_sticky_edges = False
    axes.xaxis.set_major_locator(matplotlib.ticker.LogLocator(2))
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.minorticks_off()
    axes.set_yticks(places, [f"{case.operator}  {case.shape}" for case in cases], fontsize=8)
    axes.set_ylim(len(cases) - 0.4, -0.6)
    axes.set_axisbelow(True)
    axes.grid(axis="x", alpha=0.3)
    axes.set_xlabel("Speed-up over the faster of eager PyTorch and torch.compile, on a CPU")
    figure.legend(loc="outside upper right", ncols=len(results) + 1, frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "speed"}):
        figure.savefig(path, metadata={"Date": None})
