format: 2
doc: Sums and products of complex numbers, which the core operators leave out. Elements are converted first.
emulate:
  aclnnProd:
    fallback: true
    params: {self: tensor, result: dtype, out: out tensor}
    require:
      - {that: dtype(out) == result, else: '`out` must have dtype {result}, got {dtype(out)}'}
    reference: self.to(result).prod().reshape(out.shape)
  aclnnProdDim:
    extends: aclnnProd
    params: {self: same, dim: int64, keepdim: bool}
    reference: self.to(result).prod(dim, keepdim)
  aclnnReduceSum: {extends: aclnnProdDim, params: {dim: 'int[]'}, reference: 'self.to(result).sum(dim, keepdim)'}
  aclnnMean: {extends: aclnnReduceSum, reference: 'self.to(result).mean(dim, keepdim)'}
  aclnnCumsum: {extends: aclnnProd, params: {self: same, dim: int64}, reference: self.to(result).cumsum(dim)}

  aclnnScatterAdd:
    fallback: true
    params: {self: 'T[*sizes]', dim: int64, index: tensor, source: 'T[*given]', out: 'out T[*sizes]'}
    types: {T: [complex], index: [i32, i64]}
    reference: self.scatter_add(dim, index.long(), source)
