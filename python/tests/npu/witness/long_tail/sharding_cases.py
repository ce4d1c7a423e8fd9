from long_tail.evaluation import Case, each

CASES = [
    *each(["torch._chunk_cat([x(5, 2), x(3), x(1, 2, 2)], 0, 2)"]),
    Case(
        "torch._chunk_cat([x(5, 2).half(), x(3).half()], 0, 4, out=x(4, 5))",
        expected="torch._chunk_cat([x(5, 2).half(), x(3).half()], 0, 4).float()",
    ),
]
