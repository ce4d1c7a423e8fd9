// A CUDA build of torch registers two allocator options that torch_npu registers again while it
// loads, and the duplicate aborts the process. torch_npu depends on this library, so this runs first.

#include <dlfcn.h>

#include <cstdio>
#include <string>
#include <unordered_set>

namespace {

using Keys = std::unordered_set<std::string>;

// A function's name does not show what it returns. The figures come first, since they lie in the
// object itself: no pointer is followed until they are those of a small hash set.
bool is_set_of_options(const Keys& keys) {
  return keys.max_load_factor() == 1.0f && keys.size() > 0 && keys.size() <= keys.bucket_count() &&
         keys.bucket_count() < 4096 && keys.count("max_split_size_mb") == 1;
}

}  // namespace

extern "C" void ascend_ops_forget_cuda_allocator_options() noexcept {
  const int only_if_loaded = RTLD_LAZY | RTLD_NOLOAD;
  if (!dlopen("libc10_cuda.so", only_if_loaded)) return;
  void* c10 = dlopen("libc10.so", only_if_loaded);
  // c10::CachingAllocator::AcceleratorAllocatorConfig::getMutableKeys(). torch 2.10 and 2.12 do not
  // export it, and their torch_npu registers no options.
  const char* name = "_ZN3c1016CachingAllocator26AcceleratorAllocatorConfig14getMutableKeysB5cxx11Ev";
  void* getter = c10 ? dlsym(c10, name) : nullptr;
  if (!getter) return;
  auto& keys = reinterpret_cast<Keys& (*)()>(getter)();
  if (!is_set_of_options(keys)) {
    std::fputs(
        "ascend-ops emulator: this CUDA build of torch keeps its allocator options in an unknown "
        "form. If importing torch_npu aborts on a duplicated key, install a CPU build of torch.\n",
        stderr);
    return;
  }
  keys.erase("pinned_reserve_segment_size_mb");
  keys.erase("per_process_memory_fraction");
}
