"""What all cases share. A case runs on every rank, and gets the rank, the size and a folder."""

import torch


class Cases(dict):
    def add(self, case):
        self[case.__name__] = case
        return case


def same(actual, expected):
    torch.testing.assert_close(actual.cpu(), expected, rtol=0, atol=0)


def close(actual, expected):
    """For f32 sums that are taken in another order."""
    torch.testing.assert_close(actual.cpu(), expected)
