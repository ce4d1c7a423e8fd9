"""Where the operators that move elements depart from PyTorch's."""

FINITE = {"to.dtype"}
