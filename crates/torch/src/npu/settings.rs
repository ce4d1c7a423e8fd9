//! Deterministic mode and core limits, which torch_npu gives CANN only as it launches something.
//!
//! It remembers what it has given, so the settings go through the functions that it exports for C++
//! extensions, and never straight to CANN. The C ABI has nothing in their place.

use std::ffi::c_void;
use std::ptr;

use ascend_ops::sys;

use super::bridge::{self, Function, returned};
use crate::abi::LoadedLibrary;
use crate::error::{Error, Result};

const TORCH_CONTEXT: &str = "_ZN2at13globalContextEv";
const IS_DETERMINISTIC: &str = "_ZNK2at7Context23deterministicAlgorithmsEv";
const APPLY_MODE: &str = "_Z13SetExecConfigv";
const APPLY_LEVEL: &str = "_ZN6at_npu6native23ApplyDeterministicLevelElbb";
const LEVEL: &str = "_ZN7c10_npu21GetDeterministicLevelEv";
const QUEUE_MODE: &str = "_Z23OpApiGetTaskQueueEnablev";
const LIMIT_CALLER: &str = "_Z12GetAclStreamv";
const LIMIT_QUEUE: &str = "_Z19InitExecSubTheadCtxPv";
const HAS_LIMITS: &str = "_ZN7c10_npu23is_core_control_enabledEv";

/// The `TASK_QUEUE_ENABLE` at which torch_npu's first phases run on the queue's thread.
const QUEUES_FIRST_PHASES: u32 = 2;
const ACL_OPT_DETERMINISTIC: i32 = 0;

/// How a torch_npu gives CANN the deterministic mode.
#[derive(Clone, Copy)]
enum Apply {
    /// Before 2.14, where the level reaches CANN only as an NPU is initialised.
    Mode(Function),
    Level {
        apply: Function,
        level: extern "C" fn() -> u32,
    },
}

pub(super) struct Determinism {
    torch_context: extern "C" fn() -> *const c_void,
    is_deterministic: unsafe extern "C" fn(*const c_void) -> bool,
    apply: Option<Apply>,
    queue_mode: Option<extern "C" fn() -> u32>,
    cann_option: unsafe extern "C" fn(i32, &mut i64) -> sys::aclError,
}

impl Determinism {
    pub(super) fn find(library: &LoadedLibrary) -> Result<Self> {
        // SAFETY: the types are those of the headers of torch, torch_npu and CANN, and the
        // functions that Rust calls only read a setting.
        unsafe {
            let with_level = || {
                Some(Apply::Level {
                    apply: Function::find(library, APPLY_LEVEL).ok()?,
                    level: library.get(LEVEL).ok()?,
                })
            };
            let mode_alone = || Function::find(library, APPLY_MODE).ok().map(Apply::Mode);
            Ok(Self {
                torch_context: library.get(TORCH_CONTEXT)?,
                is_deterministic: library.get(IS_DETERMINISTIC)?,
                apply: with_level().or_else(mode_alone),
                queue_mode: library.get(QUEUE_MODE).ok(),
                cann_option: library.get("aclrtGetSysParamOpt")?,
            })
        }
    }

    /// Comes before a first phase. `drain` waits for the task queue.
    #[inline]
    pub(super) fn apply(&self, drain: impl FnOnce() -> Result<()>) -> Result<()> {
        // SAFETY: it is a method of that context, which lasts as long as the process.
        let wanted = unsafe { (self.is_deterministic)((self.torch_context)()) };
        if (self.queue_mode).is_none_or(|mode| mode() == QUEUES_FIRST_PHASES) {
            // CANN has one setting for all threads, and each queued call sets its own when it runs.
            if !wanted && self.is_off_in_cann() {
                return Ok(());
            }
            drain()?;
        }
        match self.apply {
            // SAFETY: the function is the one that the bridge declares.
            Some(Apply::Mode(apply)) => returned(unsafe { bridge::ascend_ops_npu_call(apply) }),
            // SAFETY: the function is the one that the bridge declares.
            Some(Apply::Level { apply, level }) => returned(unsafe {
                bridge::ascend_ops_npu_apply_level(apply, level().into(), wanted)
            }),
            None if wanted => Err(unknown_release("apply deterministic mode")),
            None => Ok(()),
        }
    }

    fn is_off_in_cann(&self) -> bool {
        let mut level = 0;
        // SAFETY: it writes to `level` alone.
        let status = unsafe { (self.cann_option)(ACL_OPT_DETERMINISTIC, &mut level) };
        status == sys::ACL_SUCCESS && level == 0
    }
}

/// A stream's limits hold for a thread that has been told to use them. Both phases read them.
pub(super) struct CoreLimits {
    on_caller: Option<Function>,
    /// Takes the stream, on the queue's thread.
    pub(super) on_queue: Option<Function>,
    in_use: Option<extern "C" fn() -> bool>,
}

impl CoreLimits {
    pub(super) fn find(library: &LoadedLibrary) -> Self {
        Self {
            on_caller: Function::find(library, LIMIT_CALLER).ok(),
            on_queue: Function::find(library, LIMIT_QUEUE).ok(),
            // SAFETY: that is its type in torch_npu's header, and it only reads a flag.
            in_use: unsafe { library.get(HAS_LIMITS) }.ok(),
        }
    }

    /// Has this thread use the current stream's limits. Gives that stream, if this torch_npu does.
    #[inline]
    pub(super) fn apply(&self) -> Result<Option<sys::aclrtStream>> {
        let Some(on_caller) = self.on_caller else {
            if self.in_use.is_some_and(|in_use| in_use()) {
                return Err(unknown_release("apply the stream's core limits"));
            }
            return Ok(None);
        };
        let mut stream = ptr::null_mut();
        // SAFETY: the function is the one that the bridge declares.
        returned(unsafe { bridge::ascend_ops_npu_stream(on_caller, &mut stream) })?;
        Ok(Some(stream))
    }
}

#[cold]
pub(super) fn unknown_release(action: &'static str) -> Error {
    let cause = "this torch_npu exports no function for it that ascend-ops knows".to_owned();
    Error::Torch { action, cause }
}
