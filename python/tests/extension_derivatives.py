"""The derivatives that the specs of `test_ops` name."""


def scale_each(grad_ys, xs, factor, mode):
    sign = -1 if mode == "negated" else 1
    return {
        "xs": [sign * grad * factor for grad in grad_ys],
        "factor": sign * sum((grad * x).sum(0) for grad, x in zip(grad_ys, xs, strict=True)),
        "biases": [grad.sum(0) for grad in grad_ys],
    }


def add_each(grad_totals):
    return {"totals": grad_totals, "parts": grad_totals}


def row_sums(grad_sums, x_shape):
    return {"x": grad_sums[:, None].expand(x_shape)}
