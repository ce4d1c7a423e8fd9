// Holds up torch_npu's queue thread, so that whatever bypasses the queue overtakes it for certain.

#include <atomic>
#include <chrono>
#include <functional>
#include <string>
#include <thread>

namespace at_npu::native {
struct OpCommand {
  static void RunOpApiV2(const std::string&, const std::function<int()>&, bool);
};
}  // namespace at_npu::native

static std::atomic<bool> held;

// Until `release`, or for this long at most.
extern "C" void hold(int milliseconds) {
  held = true;
  const auto wait = [milliseconds] {
    for (int waited = 0; held && waited < milliseconds; ++waited) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    held = false;
    return 0;
  };
  at_npu::native::OpCommand::RunOpApiV2("hold", wait, false);
}

// Says whether the queue was still held.
extern "C" bool release() { return held.exchange(false); }

// Has the thread that runs second phases call aclrtGetResInCurrentThread.
extern "C" void ask_for_cores(int (*get)(int, unsigned*), int kind, unsigned* cores) {
  at_npu::native::OpCommand::RunOpApiV2("ask", [=] { return get(kind, cores); }, false);
}
