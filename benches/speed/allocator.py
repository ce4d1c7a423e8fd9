"""How the benchmarks set up the C library's allocator."""

NO_FRESH_PAGES = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 36)}
"""glibc then keeps what is freed, so that no side's time goes into page faults."""
