"""Ascend NPU operators for PyTorch that also run on the CPU."""

from ._native import __version__ as __version__
