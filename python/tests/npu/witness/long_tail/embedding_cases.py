import torch
from long_tail.evaluation import Case


def bagged(weight, indices, offsets, **options):
    offsets = torch.tensor(offsets).to(indices)
    return torch.nn.functional.embedding_bag(indices, weight, offsets, **options)


BAGS = "grads(lambda w: bagged(w, i(7, high=5), {}), x(5, 3))"

CASES = [
    *[Case(BAGS.format(f"[0, 2, 2, 6], mode='{mode}'")) for mode in ["sum", "mean", "max"]],
    Case(BAGS.format("[0, 3], mode='sum', per_sample_weights=x(7)")),
    *[
        Case(BAGS.format("[0, 3, 7], include_last_offset=True, padding_idx=3"), soc=soc)
        for soc in ["a2", "950"]
    ],
    Case("F.embedding_bag(i(2, 3, high=5).int(), x(5, 3), mode='sum')", torch.bfloat16),
    Case("bagged(x(5, 3), i(0, high=5), [0, 0], mode='sum')"),
    Case("F.embedding(i(2, 3, high=6), w := x(6, 4), max_norm=1.5), w"),
    Case("F.embedding(i(4, high=6), w := x(6, 4), max_norm=2, norm_type=1), w", torch.float16),
]
