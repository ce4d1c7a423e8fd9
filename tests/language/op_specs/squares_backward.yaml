format: 2
name: squares_backward
doc: The gradients of `squares`.
args:
  grad_ys: f32[K[i]] for i in n
  xs: f32[K[i]] for i in n
outputs:
  grad_xs: f32[K[i]] for i in n
reference: crate::features::squares_backward
aclnn:
  - name: aclnnSquaresBackward
    custom_package: true
    inherit: true
    params: {grad_ys: 'tensor[]', xs: 'tensor[]', grad_xs: 'tensor[]'}
