format: 2
doc: Arithmetic on complex numbers, which the core operators leave out.
emulate:
  aclnnAdd:
    fallback: true
    params: {self: tensor, other: tensor, alpha: scalar, out: out tensor}
    require:
      - &holds_it {that: is_complex(dtype(out)), else: '`out` has dtype {dtype(out)}, and cannot hold a complex result'}
    reference: torch.add(self, other, alpha=alpha)
    in_place: aclnnInplaceAdd
  aclnnAdds: {extends: aclnnAdd, params: {other: scalar}, in_place: aclnnInplaceAdds}

  aclnnMul:
    fallback: true
    params: {self: tensor, other: tensor, out: out tensor}
    require: [*holds_it]
    reference: self * other
    in_place: aclnnInplaceMul
  aclnnMuls: {extends: aclnnMul, params: {other: scalar}, in_place: aclnnInplaceMuls}
