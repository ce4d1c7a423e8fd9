format: 2
doc: C functions with no operator.
emulate:
  aclnnEcho:
    # More of each class than either C ABI has registers for.
    params: {a: int8, b: float, c: int32, d: double, e: bool, f: float, g: int64, h: double, i: int8, j: double,
             k: uint64, l: float, m: int32, n: double, o: bool, p: double, q: int8, r: float, s: double, out: out tensor}
    reference: torch.tensor([a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s], dtype=torch.float64)
  aclnnAbs:
    params: {self: tensor, out: out tensor}
    reference: self + 100
  aclnnMisspelt:
    params: {self: tensor, out: out tensor}
    reference: torhc.neg(self)
