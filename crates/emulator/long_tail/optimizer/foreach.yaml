format: 2
doc: The first versions of the `Foreach` functions, which take their number as a tensor. The `V2` ones are core operators.
emulate:
  aclnnForeachAddScalar:
    source: ops-nn/foreach
    chips: [A2, A3, 950]
    params:
      self: &list T[*sizes[i]] for i in count
      number: tensor
      out: out T[*sizes[i]] for i in count
    types: {T: [f32, f16, bf16, i32], number: [f32, f16, i32]}
    strided: []
    require:
      - {that: numel(number) == 1, else: '`number` must have one element, got {number}'}
    dry_run: false
    reference: torch._foreach_add(self, number.item())

  aclnnForeachSubScalar:
    extends: aclnnForeachAddScalar
    reference: torch._foreach_sub(self, number.item())

  aclnnForeachMulScalar:
    extends: aclnnForeachAddScalar
    reference: torch._foreach_mul(self, number.item())

  aclnnForeachDivScalar:
    extends: aclnnForeachAddScalar
    types: &floats {T: [f32, f16, bf16]}
    reference: torch._foreach_div(self, number.item())

  aclnnForeachPowScalar:
    extends: aclnnForeachAddScalar
    reference: torch._foreach_pow(self, number.item())

  aclnnForeachMaximumScalar:
    extends: aclnnForeachAddScalar
    reference: torch._foreach_maximum(self, number.item())

  aclnnForeachMinimumScalar:
    extends: aclnnForeachAddScalar
    reference: torch._foreach_minimum(self, number.item())

  aclnnForeachAddList:
    extends: aclnnForeachAddScalar
    params: &two {self: same, other: *list}
    reference: torch._foreach_add(self, other, alpha=number.item())

  aclnnForeachSubList:
    extends: aclnnForeachAddScalar
    params: *two
    reference: torch._foreach_sub(self, other, alpha=number.item())

  aclnnForeachAddcmulScalar:
    extends: aclnnForeachAddScalar
    params: &three {self: same, left: *list, right: *list}
    reference: torch._foreach_addcmul(self, left, right, number.item())

  aclnnForeachAddcdivScalar:
    extends: aclnnForeachAddScalar
    params: *three
    types: *floats
    reference: torch._foreach_addcdiv(self, left, right, number.item())

  aclnnForeachRoundOffNumber:
    extends: aclnnForeachAddScalar
    types: {T: [f32, f16, bf16], number: [i8]}
    require:
      - {that: 'max(number) in [1, 2, 3, 5, 7]', lacks: true, else: 'only the modes 1, 2, 3, 5 and 7 are emulated'}
    reference: 'list(map({1: torch.round, 2: torch.floor, 3: torch.ceil, 5: torch.trunc, 7: torch.frac}[number.item()], self))'
