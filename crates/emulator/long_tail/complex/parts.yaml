format: 2
doc: Complex numbers from their parts, and their parts.
emulate:
  aclnnComplex:
    source: ops-math/math/complex/op_api/aclnn_complex.cpp
    params: {real: 'T[*left]', imaginary: 'T[*right]', out: 'out result[*broadcast(left, right)]'}
    types: {T: [f32, f64]}
    let: {result: if T == f32 then c64 else c128}
    dry_run: false
    reference: torch.complex(real, imaginary)

  aclnnPolar:
    source: ops-math/math/polar/op_api/aclnn_polar.cpp
    params: {magnitude: 'f32[*left]', angle: 'f32[*right]', out: 'out c64[*broadcast(left, right)]'}
    dry_run: false
    reference: torch.polar(magnitude, angle)

  aclnnReal:
    source: ops-math/math/real/op_api/aclnn_real.cpp
    params: {self: 'T[*sizes]', out: 'out result[*sizes]'}
    types: {T: {all: [f32, f16, c64], A2|A3: [c128]}}
    let: {result: if T == c64 then f32 else if T == c128 then f64 else T}
    dry_run: false
    reference: self.real

  aclnnAngleV2:
    source: ops-math/math/angle_v2/docs/aclnnAngleV2.md
    since: '8.5'
    params: {self: tensor, out: out tensor}
    types: {self: [f32, f16, bf16, integers, bool, c64], out: [f32, f16, bf16]}
    strided: []
    reference: self.angle()

  aclnnAbs:
    fallback: true
    params: {self: 'c64[*sizes]', out: 'out f32[*sizes]'}
    dry_run: false
    reference: self.abs()

  # The core operator takes no complex value.
  aclnnInplaceFillScalar:
    fallback: true
    params: {self: mut tensor, value: scalar}
    reference: self.fill_(value)
