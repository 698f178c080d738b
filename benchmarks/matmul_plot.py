"""Draw docs/rise.svg from the table that the matrix-product example prints:

python examples/matmul.py --eighth | python benchmarks/matmul_plot.py docs/rise.svg
"""

import sys

import matplotlib.pyplot as plt

# Milliseconds at size 1024, measured off Figure 11 of Hagedorn et al., ICFP 2020: (RISE, TVM).
PAPER = {
    "baseline": (2740, 1960),
    "blocking": (149, 231),
    "vectorization": (149, 237),
    "loop_permutation": (112, 112),
    "array_packing": (108, 109),
    "cache_blocks": (120, 100),
    "parallel": (42, 72),
}


def run_times(table):
    """Each row's name, and the figure that stands before its gain."""
    rows = [line.split() for line in table.splitlines()[1:]]
    return {row[0]: float(row[-2] if row[0] == "NumPy" else row[-3]) for row in rows}


def bars(axes, times, shift=0.0, height=0.7, **style):
    drawn = axes.barh([i + shift for i in range(len(times))], times, height, **style)
    labels = [f"{ms:,.0f}" if ms >= 20 else f"{ms:.1f}" for ms in times]
    axes.bar_label(drawn, labels, padding=3, fontsize=8)


def draw(ours, path):
    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "rise", "font.size": 9}
    figure, (here, paper) = plt.subplots(
        1, 2, figsize=(8, 3.6), sharex=True, sharey=True, layout="constrained"
    )
    bars(here, ours.values(), color=["#999" if name == "NumPy" else "#1f6fb2" for name in ours])
    here.set_yticks(range(len(ours)), [name.replace("_", " ") for name in ours])
    longest = max(*ours.values(), *PAPER["baseline"])
    here.set(title="Stratagem, on our machine", xscale="log", xlim=(1, 4 * longest))
    here.invert_yaxis()

    rise, tvm = zip(*PAPER.values())
    bars(paper, rise, -0.2, 0.4, color="#d9822b", label="RISE")
    bars(paper, tvm, 0.2, 0.4, color="#f0cfa8", label="TVM")
    paper.set_title("The paper, on its Core i5-4670K")
    paper.legend(loc="lower right", frameon=False)
    for axes in (here, paper):
        axes.set_xlabel("run time in ms (log scale)")
        axes.spines[["top", "right"]].set_visible(False)
        axes.minorticks_off()
    figure.savefig(path, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    draw(run_times(sys.stdin.read()), sys.argv[1])
