//! CANN's C ABI, computed on the CPU.
