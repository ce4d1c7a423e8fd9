"""Under a limit on the address space, an op computes or raises, and the process lives on."""

from processes import run_python


def test_ops_raise_or_compute():
    outcomes = run_python("""
        import os, resource
        from ascend_ops import testing

        def attempt(spare_mib, call):
            used = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
            before = resource.getrlimit(resource.RLIMIT_AS)
            resource.setrlimit(resource.RLIMIT_AS, (used + (spare_mib << 20), before[1]))
            try:
                print(call())
            except RuntimeError as error:
                print("raised" if "out of memory" in str(error) else repr(error))
            finally:
                resource.setrlimit(resource.RLIMIT_AS, before)

        torch.set_num_threads(1)
        # 64 MiB, as is an output like it. A row in f32 takes twice that.
        row = torch.ones(1 << 25, dtype=torch.bfloat16)
        counts = torch.zeros(1 << 24, dtype=torch.int32)
        counts[7] = 2
        norm = lambda: ascend_ops.npu_rms_norm(row, row)[0][-1].item()

        attempt(100, norm)
        attempt(100, lambda: ascend_ops.npu_dynamic_quant(row[None]))
        # The output fits. The packed input, 128 MiB, does not, even with the 96 freed above.
        attempt(80, lambda: ascend_ops.npu_swiglu(row.view(-1, 1).expand(-1, 2)))
        attempt(300, lambda: testing.golden("rms_norm", row, row))
        attempt(30, lambda: sum(ascend_ops.repeat_interleave(counts).tolist()))
        print(norm())

        # The stacks of these threads do not fit.
        x = torch.full((64, 4096), 32.0)
        torch.set_num_threads(16)
        attempt(12, lambda: ascend_ops.npu_swiglu(x)[-1, -1].item())
    """)
    assert outcomes == ["raised"] * 4 + ["14", "1.0", "1024.0"]
