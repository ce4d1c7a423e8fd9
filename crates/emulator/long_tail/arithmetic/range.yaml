format: 2
doc: Evenly spaced values, as many as `out` holds. They may include `end`.
emulate:
  aclnnRange:
    source: ops-math/math/range/op_api/aclnn_range.cpp
    params: {start: scalar, end: scalar, step: scalar, out: 'out T[*sizes{1..8}]'}
    types: {T: [floats, i32, i64]}
    require:
      - that: number(step) > 0 and number(start) <= number(end) or number(step) < 0 and number(start) >= number(end)
        else: a step of {step} does not lead from {start} to {end}
      - {that: is_float(T) or number(step) >= 1 or number(step) <= -1, else: 'as {T}, a step of {step} is 0'}
    reference: >-
      (start + step * torch.arange(out.numel()).double() if out.is_floating_point()
      else int(start) + int(step) * torch.arange(out.numel())).view(out.shape)
