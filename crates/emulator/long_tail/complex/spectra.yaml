format: 2
doc: The short-time Fourier transform.
emulate:
  aclStft:
    source: ops-math/math/stft/op_host/op_api/acl_stft.cpp
    params:
      self: T[*sizes{1..2}]
      window: T[width]?
      out: out tensor
      n_fft: int64
      hop_length: int64
      win_length: int64
      normalized: bool
      onesided: bool
      return_complex: bool
    types: {T: [f32, f64, c64, c128], out: [f32, f64, c64, c128]}
    layouts: {self: [ND]}
    reference: >-
      torch.stft(self, n_fft, hop_length, win_length, self.new_ones(win_length) if window is None else window,
      center=False, normalized=normalized, onesided=onesided, return_complex=return_complex)
