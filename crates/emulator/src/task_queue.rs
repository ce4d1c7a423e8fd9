//! torch_npu's task queue. Its thread ends at the first task that fails. One exception follows, and
//! every later operator is dropped without one.

const THREAD_NAME: &[u8] = b"acl_thread\0";
/// With the operators, these are the calls whose status a task returns.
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
    (call.starts_with("aclnn") || TASKS.contains(&call)) && thread_name().starts_with(THREAD_NAME)
}

fn thread_name() -> [u8; 16] {
    let mut name = [0; 16];
    // SAFETY: the kernel writes at most 16 bytes.
    unsafe { libc::prctl(libc::PR_GET_NAME, name.as_mut_ptr()) };
    name
}
