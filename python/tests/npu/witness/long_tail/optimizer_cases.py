import torch
from long_tail.c_calls import aclnn
from long_tail.evaluation import Case, each


def scales(device, start, found):
    scale = torch.tensor(start).to(device)
    tracker = torch.zeros((), dtype=torch.int32).to(device)
    states = []
    for flag in found:
        torch._amp_update_scale_(scale, tracker, torch.tensor([flag]).to(device), 2.0, 0.25, 2)
        states += [scale.clone(), tracker.clone()]
    return states


def scaled_training(weight, batches):
    """The second batch overflows, so its step is skipped."""
    optimizer = torch.optim.SGD([weight.requires_grad_()], lr=0.1)
    scaler = torch.amp.GradScaler(weight.device.type, growth_interval=2)
    for batch, factor in zip(batches, [1, torch.inf, 1, 1], strict=True):
        optimizer.zero_grad()
        scaler.scale((weight * batch * factor).sum()).backward()
        scaler.unscale_(optimizer)
        torch.nn.utils.clip_grad_norm_([weight], 1.0)
        scaler.step(optimizer)
        scaler.update()
    return weight, scaler.get_scale()


def stepped(kind, weights, grads, **options):
    optimizer = kind(weights, lr=0.125, **options)
    for grad in grads:
        for weight in weights:
            weight.grad = grad.clone()
        optimizer.step()
    return weights


def adamw(weight, grads, maximize):
    state = [weight, torch.zeros_like(weight), torch.zeros_like(weight)]
    for step, grad in enumerate(grads):
        numbers = 0.9**step, 0.999**step, 0.125, 0.01, 0.9, 0.999, 1e-8
        torch.ops.npu.npu_apply_adam_w.out(*numbers, grad, None, False, maximize, out=state)
    return weight


def adam(weight, grads):
    m, v = torch.zeros_like(weight), torch.zeros_like(weight)
    for step, grad in enumerate(grads, 1):
        numbers = 0.9**step, 0.99**step, 0.125, 0.9, 0.99, 0
        torch.ops.npu.npu_apply_adam.out(*numbers, grad, False, False, out=[weight, m, v])
    return weight


def foreach(name, *lists, number):
    """In place, as torch_npu calls it."""
    dtype = torch.int8 if isinstance(number, int) else torch.float32
    return aclnn(f"aclnnForeach{name}", *lists, torch.tensor([number], dtype=dtype).npu(), lists[0])


LIST = "[u(2, 3), u(4)]"
SGD = "stepped(torch.optim.SGD, [x(5), x(5)], x(3, 5), fused=device == 'npu', {})"

CASES = [
    Case("scales(device, 8.0, [0.0, 0.0, 0.0, 1.0, 0.0])"),
    Case("scales(device, 3e38, [0.0, 0.0])"),
    Case("scaled_training(x(5), x(4, 5))"),
    Case(SGD.format("momentum=0.5, weight_decay=0.1, maximize=True")),
    Case(SGD.format("momentum=0.9, dampening=0.2")),
    Case(SGD.format("momentum=0.9, nesterov=True")),
    *each(
        [
            "stepped(torch.optim.Adam, [x(5), x(5)], x(3, 5), fused=device == 'npu', weight_decay=0.1)",
            "stepped(torch.optim.Adam, [x(5)], x(3, 5), fused=device == 'npu', amsgrad=True)",
        ],
        [torch.float32],
        soc="950",
    ),
    *[
        Case(
            f"adamw(x(5), x(3, 5), {maximize})",
            expected=f"stepped(torch.optim.AdamW, [x(5)], x(3, 5), maximize={maximize})",
            soc="950",
        )
        for maximize in [False, True]
    ],
    Case(
        "adam(x(5), x(3, 5))",
        expected="stepped(torch.optim.Adam, [x(5)], x(3, 5), betas=(0.9, 0.99), eps=0)",
        soc="950",
    ),
    *[
        Case(
            f"foreach('{name}Scalar', {lists}, number=0.5)",
            expected=f"[torch.{function} for a, *b in zip({lists})]",
        )
        for name, function, lists in [
            *[
                (name, f"{name.lower()}(a, 0.5)", LIST)
                for name in ["Add", "Sub", "Mul", "Div", "Pow"]
            ],
            ("Maximum", "clamp(a, min=0.5)", LIST),
            ("Minimum", "clamp(a, max=0.5)", LIST),
            ("Addcmul", "addcmul(a, *b, value=0.5)", f"{LIST}, {LIST}, {LIST}"),
            ("Addcdiv", "addcdiv(a, *b, value=0.5)", f"{LIST}, {LIST}, {LIST}"),
        ]
    ],
    *each(
        [f"foreach('AddList', {LIST}, {LIST}, number=0.5)"],
        expected=f"[a + b / 2 for a, b in zip({LIST}, {LIST})]",
    ),
    Case(
        f"foreach('SubList', {LIST}, {LIST}, number=0.5)",
        expected=f"[a - b / 2 for a, b in zip({LIST}, {LIST})]",
    ),
    Case("foreach('RoundOffNumber', [x(9)], number=3)", expected="x(9).ceil()"),
]
