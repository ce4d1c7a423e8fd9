// What torch's dispatcher calls: a function of its own for each kernel, since torch passes a kernel
// nothing that says whose it is.
//
// Errors are thrown here, after Rust has returned them. An exception that passed through a Rust
// frame would abort a crate that is built with `panic = "abort"`.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

// Throws again what torch_npu threw on this thread, if anything.
extern "C" void ascend_ops_npu_rethrow();

namespace {

using Word = std::uint64_t;
using Kernel = void (*)(Word*, std::uint64_t, std::uint64_t);

// `Failure` of failure.rs, which says what the fields hold.
struct Failure {
  void (*release)(Failure*);
  void (*check)(bool, const char*, const char*, std::uint32_t, const char*);
  const char* message;
  std::vector<std::int64_t> (*unpack_longs)(void*);
  void* minus_one;
};

// Twice `CAPACITY` of trampolines.rs: an operator has a kernel for devices, and a gate.
constexpr std::size_t kKernels = 2048;

// Runs the kernel with that index, and returns null if it succeeds. Set before any is registered.
Failure* (*run)(Word* stack, std::size_t index);

[[noreturn, gnu::cold]] void throw_failure(Failure* owned) {
  const std::unique_ptr<Failure, void (*)(Failure*)> failure(owned, owned->release);
  if (failure->minus_one) failure->unpack_longs(failure->minus_one);
  ascend_ops_npu_rethrow();
  const char* place = "ascend-ops-torch";
  failure->check(false, place, place, 0, failure->message);
  throw std::runtime_error(failure->message);
}

[[gnu::noinline]] void enter(Word* stack, std::size_t index) {
  if (Failure* failure = run(stack, index)) throw_failure(failure);
}

template <std::size_t Index>
void trampoline(Word* stack, std::uint64_t /*arguments*/, std::uint64_t /*results*/) {
  enter(stack, Index);
}

template <std::size_t... Indices>
constexpr std::array<Kernel, sizeof...(Indices)> table(std::index_sequence<Indices...>) {
  return {trampoline<Indices>...};
}

}  // namespace

// Null past the last index. `runner` is the same in every call.
extern "C" Kernel ascend_ops_trampoline(std::size_t index,
                                        Failure* (*runner)(Word*, std::size_t)) noexcept {
  static constexpr auto kernels = table(std::make_index_sequence<kKernels>());
  [[maybe_unused]] static const bool once = (run = runner);
  return index < kernels.size() ? kernels[index] : nullptr;
}
