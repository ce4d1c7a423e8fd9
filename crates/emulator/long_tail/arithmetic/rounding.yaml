format: 2
doc: Each value, rounded to some decimal places. Ties go to the even digit.
emulate:
  aclnnRoundDecimals:
    source: ops-math/math/round/op_api/aclnn_round.cpp
    params: {self: 'T[*sizes]', decimals: int64, out: 'out T[*sizes]'}
    types: {T: [floats, i32, i64]}
    require:
      - {that: is_float(T) or decimals >= 0, lacks: true, else: rounding integers to tens is not emulated}
    reference: self.round(decimals=decimals) if self.is_floating_point() else self
    in_place: aclnnInplaceRoundDecimals
