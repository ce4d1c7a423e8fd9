"""Where the operators that make values depart from PyTorch's."""

FORMULAS = {
    "one_": lambda self: self.fill_(1),
    # CANN also takes a list of one value.
    "fill_.Tensor": lambda self, value: self.fill_(value.reshape(())),
}
FINITE = {"fill_.Tensor"}
