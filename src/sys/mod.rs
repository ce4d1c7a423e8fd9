//! The raw C ABI of CANN, and the loader that finds it.
