"""CANN counts integers too, and takes the state of its generator as arguments."""


def histc(self, bins, min, max, dtype):
    values = self.double()
    return values[values.isfinite()].histc(bins, min, max).to(dtype or self.dtype)


def multinomial(self, num_samples, replacement, seed, offset):
    return self.multinomial(num_samples, replacement)


FORMULAS = {"histc": histc, "multinomial": multinomial}
FINITE = RANDOM = {"multinomial"}
