"""What is measured. Peers are written as one would in plain PyTorch, and in f32 like ours."""

from case import Case

from . import attention, experts, mhc, products, repeat, rotary, rows, sampling


def all_cases() -> list[Case]:
    families = [rows, mhc, attention, rotary, experts, sampling, products, repeat]
    return [case for family in families for case in family.cases()]
