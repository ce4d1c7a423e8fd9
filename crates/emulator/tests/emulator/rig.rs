//! Raw calls into an emulator, with no host layer to keep them right.

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null;

use ascend_ops_emulator::{Builder, Emulator, Rule};

/// Calls a C function by name. The arguments' types make the prototype; handles are `usize`.
macro_rules! c {
    ($rig:expr, $name:ident($($arg:expr),*)) => { c!($rig, $name($($arg),*) -> i32) };
    ($rig:expr, $name:ident($($arg:expr),*) -> $result:ty) => {{
        let address = $rig.emulator.function(stringify!($name)).expect("the function exists").as_ptr();
        // SAFETY: the tests pass CANN's argument types, and valid pointers wherever the host's are read.
        let function = unsafe { std::mem::transmute::<*mut std::ffi::c_void, extern "C" fn($(c!(@infer $arg)),*) -> $result>(address) };
        function($($arg),*)
    }};
    (@infer $arg:expr) => { _ };
}

/// As `c!`, for a call that must succeed.
macro_rules! ok {
    ($rig:expr, $name:ident($($arg:expr),*)) => {
        assert_eq!(c!($rig, $name($($arg),*)), 0, "{}: {:?}", stringify!($name), $rig.error_text())
    };
}

/// As `ok!`, for a call whose first argument receives a handle.
macro_rules! make {
    ($rig:expr, $name:ident($($arg:expr),*)) => {{
        let mut made = 0_usize;
        ok!($rig, $name(&raw mut made $(, $arg)*));
        made
    }};
}

/// Runs a first phase, and gives its status and the `Prepared` call.
macro_rules! phase_one {
    ($rig:expr, $name:ident($($arg:expr),*)) => {{
        let mut call = $crate::rig::Prepared::default();
        (c!($rig, $name($($arg,)* &raw mut call.size, &raw mut call.executor)), call)
    }};
}

/// Runs the second phase of a `Prepared` call on the rig's stream, and gives its status.
macro_rules! phase_two {
    ($rig:expr, $name:ident, $call:ident) => {
        c!(
            $rig,
            $name(
                $rig.workspace($call),
                $call.size,
                $call.executor,
                $rig.stream
            )
        )
    };
}

/// Runs both phases of an operator, which must succeed.
macro_rules! launch {
    ($rig:expr, $first:ident($($arg:expr),*), $second:ident) => {{
        let (status, call) = phase_one!($rig, $first($($arg),*));
        assert_eq!(status, 0, "{:?}", $rig.error_text());
        assert_eq!(phase_two!($rig, $second, call), 0, "{:?}", $rig.error_text());
    }};
}

pub const NULL: usize = 0;
pub const F32: i32 = 0;
pub const F16: i32 = 1;
pub const I8: i32 = 2;
pub const I32: i32 = 3;
pub const U8: i32 = 4;
pub const ND: i32 = 2;
pub const TO_DEVICE: i32 = 1;
pub const TO_HOST: i32 = 2;
pub const GLOBAL: i32 = 0;
pub const SYNC: u32 = 1;
pub const TIME_LINE: u32 = 8;

#[derive(Clone, Copy, Default)]
pub struct Prepared {
    pub size: u64,
    pub executor: usize,
}

pub struct Rig {
    pub emulator: Emulator,
    pub stream: usize,
    /// Whether another rig of the same emulator answers for its misuse.
    is_guest: bool,
}

impl Rig {
    /// Before `aclInit`.
    pub fn fresh(builder: Builder) -> Self {
        Self {
            emulator: builder.build().unwrap(),
            stream: NULL,
            is_guest: false,
        }
    }

    /// Initialised, on device 0, with a stream.
    pub fn of(builder: Builder) -> Self {
        let mut rig = Self::fresh(builder);
        ok!(rig, aclInit(NULL));
        ok!(rig, aclrtSetDevice(0));
        rig.stream = make!(rig, aclrtCreateStream());
        rig
    }

    pub fn new() -> Self {
        Self::of(Emulator::builder())
    }

    /// The same emulator, for this thread, on a device and a stream of its own.
    pub fn guest(&self, device: usize) -> Self {
        ok!(self, aclrtSetDevice(device as i32));
        Self {
            emulator: self.emulator.clone(),
            stream: make!(self, aclrtCreateStream()),
            is_guest: true,
        }
    }

    pub fn error_text(&self) -> Option<String> {
        let text = c!(self, aclGetRecentErrMsg() -> *const c_char);
        (!text.is_null()).then(|| {
            // SAFETY: a text that is not null is terminated, and lasts until the next call.
            unsafe { CStr::from_ptr(text) }
                .to_string_lossy()
                .into_owned()
        })
    }

    /// Asserts that the error text has these words.
    #[track_caller]
    pub fn says(&self, words: &str) {
        let text = self.error_text().unwrap();
        assert!(text.contains(words), "{words:?} is not in {text:?}");
    }

    /// Asserts that exactly this rule was broken since the last time.
    #[track_caller]
    pub fn broke(&self, rule: Rule) {
        let misuses = self.emulator.take_misuses();
        let rules: Vec<_> = misuses.iter().map(|misuse| misuse.rule).collect();
        assert_eq!(rules, [rule], "{misuses:?}");
    }

    /// The rules that have warned so far.
    pub fn warned(&self) -> Vec<Rule> {
        let warnings = self.emulator.warnings();
        warnings.iter().map(|warning| warning.rule).collect()
    }

    #[track_caller]
    pub fn refused(&self, status: i32, expected: i32, rule: Rule) {
        assert_eq!(status, expected, "{:?}", self.error_text());
        self.broke(rule);
    }

    pub fn malloc(&self, bytes: usize) -> usize {
        make!(self, aclrtMalloc(bytes, 0))
    }

    pub fn upload(&self, values: &[f32]) -> usize {
        let data = self.malloc(size_of_val(values));
        let bytes = size_of_val(values);
        ok!(
            self,
            aclrtMemcpy(data, bytes, values.as_ptr(), bytes, TO_DEVICE)
        );
        data
    }

    /// A synchronous copy, with no wait before it.
    pub fn try_read(&self, data: usize, count: usize) -> Result<Vec<f32>, i32> {
        let mut values = vec![0.0_f32; count];
        match c!(
            self,
            aclrtMemcpy(values.as_mut_ptr(), count * 4, data, count * 4, TO_HOST)
        ) {
            0 => Ok(values),
            status => Err(status),
        }
    }

    pub fn read(&self, data: usize, count: usize) -> Vec<f32> {
        ok!(self, aclrtSynchronizeDevice());
        self.try_read(data, count).unwrap()
    }

    pub fn view(
        &self,
        data: usize,
        dtype: i32,
        shape: &[i64],
        strides: &[i64],
        offset: i64,
        storage: i64,
    ) -> usize {
        let strides = if strides.is_empty() {
            null()
        } else {
            strides.as_ptr()
        };
        c!(self, aclCreateTensor(shape.as_ptr(), shape.len(), dtype, strides, offset, ND, &raw const storage, 1_u64, data) -> usize)
    }

    pub fn dense(&self, data: usize, dtype: i32, shape: &[i64]) -> usize {
        self.view(data, dtype, shape, &[], 0, shape.iter().product())
    }

    pub fn vector(&self, data: usize, len: i64) -> usize {
        self.dense(data, F32, &[len])
    }

    /// The first phase of `out = -x`.
    pub fn try_neg(&self, x: usize, out: usize) -> (i32, Prepared) {
        phase_one!(self, aclnnNegGetWorkspaceSize(x, out))
    }

    pub fn prepare_neg(&self, x: usize, out: usize) -> Prepared {
        let (status, call) = self.try_neg(x, out);
        assert_eq!(status, 0, "{:?}", self.error_text());
        call
    }

    pub fn workspace(&self, call: Prepared) -> usize {
        self.malloc(call.size as usize)
    }

    pub fn launch_neg(&self, call: Prepared, stream: usize) -> i32 {
        c!(
            self,
            aclnnNeg(self.workspace(call), call.size, call.executor, stream)
        )
    }

    /// Queues `out = -x` over two floats, and gives the second phase's status.
    pub fn neg(&self, x: usize, out: usize, stream: usize) -> i32 {
        self.launch_neg(
            self.prepare_neg(self.vector(x, 2), self.vector(out, 2)),
            stream,
        )
    }

    /// Runs `action` on a new thread, to that thread's very end.
    pub fn elsewhere<T: Send>(&self, action: impl FnOnce() -> T + Send) -> T {
        std::thread::scope(|scope| scope.spawn(action).join().unwrap())
    }
}

/// Every test also shows that nothing else of what it did counts as misuse.
impl Drop for Rig {
    fn drop(&mut self) {
        if !std::thread::panicking() && !self.is_guest {
            assert_eq!(self.emulator.misuses(), []);
        }
    }
}

/// Whether `action` returns in a forked child. One that hangs is ended by an alarm.
pub fn works_in_a_child(action: impl FnOnce()) -> bool {
    let mut status = -1;
    // SAFETY: the child runs only `action`, and leaves without unwinding into the harness.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(30);
            libc::_exit(catch_unwind(AssertUnwindSafe(action)).is_err().into());
        }
        libc::waitpid(child, &raw mut status, 0);
    }
    status == 0
}
