format: 2
doc: Tests of signs, and signs as bits.
emulate:
  aclnnSignbit:
    source: ops-math/math/signbit/op_api/aclnn_signbit.cpp
    params: {self: tensor, out: out tensor}
    types: {self|out: [floats, integers, bool, wide_unsigned]}
    reference: self.double().signbit()

  aclnnIsPosInf:
    source: ops-math/math/is_pos_inf/op_api/aclnn_isposinf.cpp
    params: {self: tensor, out: out tensor}
    types: {self: [f32, f16, bf16, integers, bool], out: [bool]}
    reference: self.isposinf()

  aclnnIsNegInf:
    extends: aclnnIsPosInf
    source: ops-math/math/is_neg_inf/op_api/aclnn_isneginf.cpp
    reference: self.isneginf()

  aclnnHeaviside:
    source: ops-nn/activation/heaviside/op_host/op_api/aclnn_heaviside.cpp
    since: '8.5'
    params: {self: tensor, values: tensor, out: out tensor}
    types: {self|values|out: [f32, f16, bf16]}
    reference: self.heaviside(values).reshape(out.shape)

  # A bit is set for each value that is not negative, the lowest bit first.
  aclnnSignBitsPack:
    source: ops-math/math/sign_bits_pack/op_api/aclnn_sign_bits_pack.cpp
    params: {self: 'T[N]', rows: int64, out: 'out u8[rows, width]'}
    types: {T: [f32, f16]}
    formats: nd
    require:
      - &has_rows {that: rows > 0, else: '`rows` must be positive, got {rows}'}
    reference: (F.pad(self >= 0, [0, -len(self) % 8]).view(-1, 8) << torch.arange(8)).sum(1).view(rows, -1)

  aclnnSignBitsUnpack:
    source: ops-math/math/sign_bits_unpack/op_api/aclnn_sign_bits_unpack.cpp
    params: {self: 'u8[N]', rows: int64, result: dtype, out: 'out result[rows, width]'}
    types: {result: [f32, f16]}
    formats: nd
    require: [*has_rows]
    reference: (2 * (self[:, None] >> torch.arange(8) & 1) - 1).view(rows, -1)
