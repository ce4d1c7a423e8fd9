from long_tail.evaluation import Case, each

CASES = [
    *each(["x(5, 7).round().unique(return_inverse=True, return_counts=True)"]),
    Case("i(4, 6, high=9).unique()"),
    Case("i(0, high=9).unique()"),
]
