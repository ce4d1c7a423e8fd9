format: 2
doc: The log-odds of probabilities that are first held `eps` from 0 and 1, unless that is negative; and the gradient.
emulate:
  aclnnLogit:
    source: ops-nn/loss/logit/docs/aclnnLogit.md
    chips: [A2, A3, 950]
    params: {self: 'T[*sizes]', eps: double, out: 'out T[*sizes]'}
    types: {T: [floats]}
    require:
      # Where CANN lacks the function, torch_npu computes f64 on the CPU. Such programs keep working.
      - {that: T != f64, unreliable: true, else: the chip has no kernel for f64}
    strided: []
    reference: self.logit(None if eps < 0 else eps)

  aclnnLogitGrad:
    extends: aclnnLogit
    source: ops-nn/loss/logit_grad/docs/aclnnLogitGrad.md
    params: {self: same, grad: 'T[*sizes]'}
    reference: aten.logit_backward(grad, self, None if eps < 0 else eps)
