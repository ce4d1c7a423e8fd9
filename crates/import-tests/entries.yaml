# Made-up operators in op-plugin's dialect. Most name an aclnn function that the emulator has.
custom:
  - func: shifted(Tensor self, Scalar by, *, Scalar times=1) -> Tensor
    op_api: all_version
    gen_opapi:
      structured_inherit: shifted.out

  - func: shifted.out(Tensor self, Scalar by, *, Scalar times=1, Tensor(a!) out) -> Tensor(a!)
    op_api: all_version
    gen_opapi:
      out:
        size: self
        dtype: at::result_type(self, by)
      exec: aclnnAdds

  - func: shifted_(Tensor(a!) self, Scalar by, *, Scalar times=1) -> Tensor(a!)
    op_api: all_version
    gen_opapi:
      structured_inherit: shifted.out

  - func: _product.Tensor(Tensor left, Tensor right) -> Tensor
    op_api: [v2.1, newest]
    gen_opapi:
      result:
        size: op_infer::broadcast_ops_npu_output_size(left, right)
        dtype: at::native::result_type(left, right)
      exec: aclnnMul

  - func: negated.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
    op_api: all_version
    gen_opapi:
      out:
        size: self
      exec: aclnnNeg

  - func: total(Tensor self, int[1] axes=[], bool keep=False, *, ScalarType? dtype=None) -> Tensor
    op_api: all_version
    gen_opapi:
      new_params:
        wide: 'isIntegralType(self.scalar_type(), /*includeBool=*/true) ? at::kLong : self.scalar_type()'
        chosen: dtype.value_or(wide)
      out:
        size: reduce_ops_npu_output_size(self, axes, keep)
        dtype: chosen
      exec: aclnnReduceSum, self, axes, keep, chosen, out

  - func: piled(Tensor[] parts, int axis=0) -> Tensor
    op_api: all_version
    gen_opapi:
      out:
        size: stack_output_size(parts, axis)
        dtype: at::native::result_type(parts)
      exec: aclnnStack

  - func: limited(Tensor self, Scalar? low=None, Scalar? high=None) -> Tensor
    op_api: all_version
    gen_opapi:
      out: {size: self, dtype: self}
      exec: aclnnClamp

  - func: quotient(Tensor self, Tensor other, bool floor=True) -> Tensor
    op_api: all_version
    gen_opapi:
      new_params:
        mode: 'floor ? 2 : 1'
      out:
        size: self
        dtype: promoteTypes(self.scalar_type(), other.scalar_type())
      exec: aclnnDivMod, self, other, mode, out

  - func: noise_(Tensor(a!) self, float mean=0., float? spread=None) -> Tensor(a!)
    op_api: all_version
    gen_opapi:
      new_params:
        centre: static_cast<float>(mean)
        width: (float)spread.value_or(0)
        seed: 7L
        offset: (int64_t)0
      exec: aclnnInplaceNormal, self, centre, width, seed, offset

  - func: two_ways(Tensor x, *, bool[2] wanted=[]) -> (Tensor, Tensor)
    op_api: all_version
    gen_opapi:
      first:
        size: x
        dtype: at::kChar
      second:
        size: 'wanted[1] ? reduce_lastdim_output_size(x) : at::IntArrayRef{}'
        dtype: at::ScalarType::Float
      exec: aclnnTwoWays

  - func: windows(Tensor x, int width, int step, str edge='none', int reduction=Mean) -> (Tensor, Tensor, Tensor)
    op_api: all_version
    gen_opapi:
      new_params:
        edge_text: const_cast<char *>(edge.data())
        spare: x.size(-1) - width
      starts:
        size: 'c10::SmallVector<int64_t, op_infer::SIZE>{x.size(0), spare / step + 1, spare % step + 3}'
        dtype: at::kBool
      loss:
        size: 'reduction == at::Reduction::None || edge != "none" ? x.sizes() : at::ArrayRef<int64_t>()'
        dtype: x
      scale:
        size: rms_norm_npu_output_size(x, x)[1]
        dtype: x
      exec: aclnnWindows, x, edge_text, spare, starts, loss, scale
