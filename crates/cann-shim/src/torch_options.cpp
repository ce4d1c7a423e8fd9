// A CUDA build of torch registers two allocator options that torch_npu registers again while it
// loads, and the duplicate aborts the process. torch_npu depends on this library, so this runs first.

#include <dlfcn.h>

#include <string>
#include <unordered_set>

extern "C" void ascend_ops_forget_cuda_allocator_options() noexcept {
  const int only_if_loaded = RTLD_LAZY | RTLD_NOLOAD;
  if (!dlopen("libc10_cuda.so", only_if_loaded)) return;
  void* c10 = dlopen("libc10.so", only_if_loaded);
  // c10::CachingAllocator::AcceleratorAllocatorConfig::getMutableKeys()
  const char* name = "_ZN3c1016CachingAllocator26AcceleratorAllocatorConfig14getMutableKeysB5cxx11Ev";
  void* getter = c10 ? dlsym(c10, name) : nullptr;
  if (!getter) return;
  auto& keys = reinterpret_cast<std::unordered_set<std::string>& (*)()>(getter)();
  keys.erase("pinned_reserve_segment_size_mb");
  keys.erase("per_process_memory_fraction");
}
