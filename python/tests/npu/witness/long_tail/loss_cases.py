from long_tail.evaluation import each

CASES = each(
    f"grads(lambda *a: F.mse_loss(*a, reduction='{reduction}'), x(3, 5), x(3, 5))"
    for reduction in ["none", "mean", "sum"]
)
