// Calls into torch_npu's C++ interface, whose addresses Rust has looked up. They take real
// std::string and std::function objects, and throw. No header of torch is needed.

#include <algorithm>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace {

// Stands in for at::Tensor. Like it, this has a destructor, and so is returned through a hidden
// pointer.
struct Tensor {
  std::uint64_t impl;
  ~Tensor() {}
};

// c10_npu::NPUStream, likewise.
struct Stream {
  std::uint64_t words[2];
  ~Stream() {}
};

// c10::IntArrayRef.
struct Ints {
  const std::int64_t* data;
  std::size_t length;
};

// c10::Device.
struct Device {
  std::int8_t type;
  std::int8_t index;
};

// An optional c10::ScalarType, c10::Layout or c10::MemoryFormat.
using Choice = std::optional<std::int8_t>;

// Kept as it is, so that Python sees its type: an OutOfMemoryError, say.
thread_local std::exception_ptr thrown;

// Runs `body`, and says whether it returned.
template <typename Body>
bool guarded(Body body) noexcept {
  try {
    body();
    return true;
  } catch (...) {
    thrown = std::current_exception();
    return false;
  }
}

}  // namespace

extern "C" {

void ascend_ops_npu_rethrow() {
  if (thrown) std::rethrow_exception(std::exchange(thrown, nullptr));
}

bool ascend_ops_npu_call(void (*function)()) noexcept { return guarded(function); }

bool ascend_ops_npu_apply_level(void (*apply)(std::int64_t, bool, bool), std::int64_t level,
                                bool deterministic) noexcept {
  return guarded([&] { apply(level, deterministic, /*for_aclnn=*/true); });
}

bool ascend_ops_npu_stream(void* (*get)(), void** stream) noexcept {
  return guarded([&] { *stream = get(); });
}

bool ascend_ops_npu_drain(Stream (*current)(std::int8_t), void* (*raw)(const Stream*, bool),
                          std::int8_t device, void** stream) noexcept {
  return guarded([&] {
    const auto wrapper = current(device);
    *stream = raw(&wrapper, /*drain=*/true);
  });
}

bool ascend_ops_npu_format(std::int64_t (*get)(const void*), const void* tensor,
                           std::int64_t* format) noexcept {
  return guarded([&] { *format = get(tensor); });
}

// `rank` is the room in `sizes`, and becomes the number that were written.
bool ascend_ops_npu_storage_sizes(std::vector<std::int64_t> (*get)(const void*), const void* tensor,
                                  std::int64_t* sizes, std::size_t* rank) noexcept {
  return guarded([&] {
    const auto all = get(tensor);
    if (all.size() > *rank) throw std::runtime_error("the tensor's storage has too many axes");
    std::copy(all.begin(), all.end(), sizes);
    *rank = all.size();
  });
}

bool ascend_ops_npu_device(int (*get)(int*), int* device) noexcept {
  return guarded([&] {
    if (get(device) != 0) *device = -1;
  });
}

bool ascend_ops_npu_set_device(int (*set)(std::int8_t), std::int8_t device) noexcept {
  return guarded([&] {
    if (const int status = set(device)) {
      throw std::runtime_error("torch_npu could not switch to npu:" + std::to_string(device) +
                               ": status " + std::to_string(status));
    }
  });
}

// As in torch's own guards, a failure to switch back does not replace the call's outcome.
void ascend_ops_npu_restore_device(int (*set)(std::int8_t), std::int8_t device) noexcept {
  try {
    set(device);
  } catch (...) {
  }
}

// Gives a handle as torch's C ABI makes them: an at::Tensor from `new`.
bool ascend_ops_npu_empty(Tensor (*empty)(Ints, Ints, std::int8_t), const std::int64_t* sizes,
                          const std::int64_t* strides, std::size_t rank, std::int8_t dtype,
                          Tensor** tensor) noexcept {
  return guarded([&] { *tensor = new Tensor(empty({sizes, rank}, {strides, rank}, dtype)); });
}

// Likewise. A c10::SymInt that holds a size has the bits of that size.
bool ascend_ops_npu_aten_empty(Tensor (*empty)(Ints, Choice, Choice, std::optional<Device>,
                                               std::optional<bool>, Choice),
                               const std::int64_t* sizes, std::size_t rank, std::int8_t dtype,
                               std::int8_t type, std::int8_t index, Tensor** tensor) noexcept {
  return guarded([&] {
    *tensor = new Tensor(empty({sizes, rank}, dtype, {}, Device{type, index}, {}, {}));
  });
}

// The queue may copy the function, or drop it unrun; `release` is called once in any case.
// `run` returns null or a message, which is thrown as torch_npu's own launches throw theirs.
bool ascend_ops_npu_enqueue(void (*enqueue)(const std::string&, const std::function<int()>&, bool),
                            void (*limit_cores)(void*), void* stream, const char* name,
                            std::size_t name_length, void* job,
                            const char* (*run)(void*), void (*release)(void*)) noexcept {
  return guarded([&] {
    const std::function<int()> task = [owner = std::shared_ptr<void>(job, release), run,
                                       limit_cores, stream] {
      limit_cores(stream);
      if (const char* failure = run(owner.get())) throw std::runtime_error(failure);
      return 0;
    };
    thread_local std::string label;
    enqueue(label.assign(name, name_length), task, /*synchronous=*/false);
  });
}

}  // extern "C"
