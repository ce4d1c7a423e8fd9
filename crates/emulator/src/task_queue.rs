//! torch_npu's task queue. Its thread ends at the first task that fails. One exception follows, and
//! every later operator is dropped without one.

use crate::thread;

/// With the operators and HCCL's, these are the calls whose status a task returns.
const TASKS: [&str; 6] = [
    "aclopCompileAndExecute",
    "aclrtDestroyEvent",
    "aclrtMemcpyAsync",
    "aclrtRecordEvent",
    "aclrtResetEvent",
    "aclrtStreamWaitEvent",
];

/// Whether a failure of `call`, on this thread, ends a queue.
pub(crate) fn dies_of(call: &str) -> bool {
    let is_task = call.starts_with("aclnn") || call.starts_with("Hccl") || TASKS.contains(&call);
    is_task && is_this_thread()
}

pub(crate) fn is_this_thread() -> bool {
    thread::has_name(c"acl_thread")
}
