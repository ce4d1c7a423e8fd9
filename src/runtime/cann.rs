//! One CANN: its functions, its operators and its devices.

use std::ffi::{CStr, c_char};
use std::sync::{Arc, Mutex, OnceLock};
use std::{fmt, ptr};

use super::entry::SymbolCache;
use super::npu::Npu;
use super::{Queue, Stream, lock};
use crate::sys::{self, Functions, Hccl, Resolver, SearchPaths, Toolkit};
use crate::{Device, Error, Result};

/// A loaded CANN. Clones are cheap.
///
/// ACL is initialised when a device is first opened, unless someone else has done so. It is never
/// finalised, as that would shut it down for the whole process.
#[derive(Clone)]
pub struct Cann(pub(super) Arc<Loaded>);

pub(super) struct Loaded {
    functions: Functions,
    hccl: OnceLock<Hccl>,
    pub(super) resolver: Box<dyn Resolver>,
    pub(super) libraries: Vec<String>,
    pub(super) symbols: SymbolCache,
    initialised: Mutex<bool>,
    npus: Mutex<Vec<Arc<Npu>>>,
}

impl Cann {
    /// The CANN that the environment names, as [`SearchPaths::from_env`] reads it. Once it has
    /// been found, every call gives the same one.
    ///
    /// # Errors
    ///
    /// [`Error::CannNotFound`], which lists the places that were tried.
    pub fn load() -> Result<Self> {
        static INSTALLED: OnceLock<Cann> = OnceLock::new();
        if let Some(cann) = INSTALLED.get() {
            return Ok(cann.clone());
        }
        let cann = Self::load_from(&SearchPaths::from_env())?;
        Ok(INSTALLED.get_or_init(|| cann).clone())
    }

    /// The CANN at `paths`. Its devices share no tensors with those of another `Cann`.
    ///
    /// # Errors
    ///
    /// [`Error::CannNotFound`], or [`Error::MissingSymbol`] if its runtime lacks a function.
    pub fn load_from(paths: &SearchPaths) -> Result<Self> {
        Self::from_resolver(Toolkit::load(paths)?)
    }

    /// The CANN whose functions `resolver` supplies.
    ///
    /// # Errors
    ///
    /// [`Error::MissingSymbol`], if it lacks a function of the runtime.
    pub fn from_resolver(resolver: impl Resolver + 'static) -> Result<Self> {
        Ok(Self(Arc::new(Loaded {
            functions: Functions::resolve(&resolver)?,
            hccl: OnceLock::new(),
            libraries: resolver.libraries(),
            resolver: Box::new(resolver),
            symbols: SymbolCache::default(),
            initialised: Mutex::default(),
            npus: Mutex::default(),
        })))
    }

    /// The libraries in which operators are looked for, in order.
    pub fn libraries(&self) -> &[String] {
        &self.0.libraries
    }

    /// The runtime's C functions, for calls that this library does not wrap.
    #[inline]
    pub fn functions(&self) -> &Functions {
        &self.0.functions
    }

    /// The library that has HCCL's collectives, or why a [`Communicator`](crate::Communicator) cannot
    /// be made. HCCL is loaded only once this or a communicator needs it.
    ///
    /// # Errors
    ///
    /// [`Error::MissingSymbol`], which lists the libraries that were searched.
    pub fn hccl_library(&self) -> Result<&str> {
        Ok(&self.hccl()?.library)
    }

    pub(super) fn hccl(&self) -> Result<&Hccl> {
        if let Some(hccl) = self.0.hccl.get() {
            return Ok(hccl);
        }
        let hccl = Hccl::resolve(&*self.0.resolver)?;
        Ok(self.0.hccl.get_or_init(|| hccl))
    }

    /// Whether one is a clone of the other.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The number of visible devices.
    ///
    /// # Errors
    ///
    /// [`Error::Acl`] if CANN cannot count them, as when there is no driver.
    pub fn device_count(&self) -> Result<usize> {
        let mut count = 0;
        // SAFETY: the call writes only to `count`, and works before `aclInit`.
        unsafe { acl!(self, aclrtGetDeviceCount(&mut count)) }?;
        Ok(count as usize)
    }

    /// The name of the chips, such as `Ascend910B3`.
    ///
    /// # Errors
    ///
    /// If CANN cannot be initialised, or gives no name.
    pub fn soc_name(&self) -> Result<String> {
        self.initialise()?;
        self.read_soc_name()
    }

    /// The release as CANN spells it, such as `8.1.RC1` or `9.1.0`, if it tells.
    pub fn release(&self) -> Option<String> {
        self.package_version(sys::ACL_PKG_NAME_CANN)
    }

    /// The version of the NPU driver, such as `25.0.RC1`, if CANN reports one.
    ///
    /// CANN reads it from the driver's folder, which it finds through `/etc/ascend_install.info`.
    /// A container may lack both.
    pub fn driver_version(&self) -> Option<String> {
        self.package_version(sys::ACL_PKG_NAME_DRIVER)
    }

    /// Whether any of its libraries exports `name`.
    #[doc(hidden)]
    pub fn exports(&self, name: &CStr) -> bool {
        (0..self.libraries().len()).any(|library| self.0.resolver.symbol(library, name).is_some())
    }

    fn package_version(&self, package: sys::aclCANNPackageName) -> Option<String> {
        let mut found = sys::aclCANNPackageVersion {
            version: [0; 128],
            parts: [0; 384],
        };
        // SAFETY: the call writes only to `found`, and works before `aclInit`.
        unsafe { acl!(self, aclsysGetCANNVersion(package, &mut found)) }.ok()?;
        let text = CStr::from_bytes_until_nul(bytemuck::cast_slice(&found.version)).ok()?;
        Some(text.to_string_lossy().trim().into())
    }

    /// A new stream on the NPU with this index.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchDevice`], or [`Error::InvalidVariable`] if an `ASCEND_OPS_*` variable has a
    /// value that means nothing.
    pub fn device(&self, index: usize) -> Result<Device> {
        let count = self.device_count()?;
        if index >= count {
            return Err(Error::NoSuchDevice { index, count });
        }
        self.initialise()?;
        Stream::create(self, self.npu(index)?).map(Device::on_stream)
    }

    /// A device over a stream that someone else owns, in the calling thread's current context.
    ///
    /// Each call makes a separate device, with a pool of its own, so keep the result.
    ///
    /// # Safety
    ///
    /// `stream` belongs to the current context, or is null for its default stream. Both stay
    /// valid until the device, its clones and all that was made on them are dropped.
    pub unsafe fn device_from_raw_stream(&self, stream: sys::aclrtStream) -> Result<Device> {
        self.borrow_stream(stream, None)
    }

    /// As [`device_from_raw_stream`](Self::device_from_raw_stream), for a stream whose owner feeds
    /// it through `queue`. Launches join the queue. All other work drains it first, and so does a
    /// launch on memory that another stream uses.
    ///
    /// # Safety
    ///
    /// As for `device_from_raw_stream`.
    pub unsafe fn device_from_queued_stream(
        &self,
        stream: sys::aclrtStream,
        queue: Arc<dyn Queue>,
    ) -> Result<Device> {
        self.borrow_stream(stream, Some(queue))
    }

    fn borrow_stream(
        &self,
        stream: sys::aclrtStream,
        queue: Option<Arc<dyn Queue>>,
    ) -> Result<Device> {
        let mut context = ptr::null_mut();
        let mut index = 0;
        // SAFETY: the calls write only to `context` and `index`, which are locals.
        unsafe {
            acl!(self, aclrtGetCurrentContext(&mut context))?;
            acl!(self, aclrtGetDevice(&mut index))?;
        }
        let npu = self.npu(index as usize)?;
        Ok(Device::on_stream(Stream::borrow(
            self,
            npu,
            (context, stream),
            queue,
        )))
    }

    fn initialise(&self) -> Result<()> {
        let mut initialised = lock(&self.0.initialised);
        if !*initialised {
            // SAFETY: null stands for no configuration file.
            let result = unsafe { acl!(self, aclInit(ptr::null())) };
            ignore_status(result, sys::ACL_ERROR_REPEAT_INITIALIZE)?;
            *initialised = true;
        }
        Ok(())
    }

    fn npu(&self, index: usize) -> Result<Arc<Npu>> {
        let mut npus = lock(&self.0.npus);
        if let Some(npu) = npus.iter().find(|npu| npu.index == index) {
            return Ok(npu.clone());
        }
        let soc_name = self.read_soc_name()?;
        let platform = super::platform::of_npu(&soc_name, self.release().as_deref())?;
        let composition = super::platform::composition()?;
        let reuses = super::platform::reuses_executors()?;
        let npu = Arc::new(Npu::new(index, soc_name, platform, composition, reuses));
        npus.push(npu.clone());
        Ok(npu)
    }

    fn read_soc_name(&self) -> Result<String> {
        // SAFETY: `aclrtGetSocName` returns null or a C string, which is copied at once.
        let name = unsafe { copy_text((self.functions().aclrtGetSocName)()) };
        name.ok_or_else(|| self.failure("aclrtGetSocName", None))
    }

    /// Turns the status of a C call that this thread has just made into a result, whose error
    /// holds the vendor's message.
    #[inline]
    pub fn check(&self, call: &str, status: i32) -> Result<()> {
        match status {
            sys::ACL_SUCCESS => Ok(()),
            _ => Err(self.failure(call, Some(status))),
        }
    }

    #[cold]
    pub(super) fn failure(&self, call: &str, code: Option<i32>) -> Error {
        // SAFETY: `aclGetRecentErrMsg` returns null or a C string that lasts until this thread's
        // next call, and it is copied before that.
        let message = unsafe { copy_text((self.functions().aclGetRecentErrMsg)()) };
        Error::Acl {
            call: call.into(),
            code,
            message: message.unwrap_or_default(),
        }
    }
}

impl fmt::Debug for Cann {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cann").field(&self.libraries()).finish()
    }
}

/// Takes one status as success. Its message has been read, so it cannot end up in a later error.
pub(super) fn ignore_status(result: Result<()>, harmless: i32) -> Result<()> {
    match result {
        Err(Error::Acl { code, .. }) if code == Some(harmless) => Ok(()),
        other => other,
    }
}

/// # Safety
///
/// `text` is null or a C string.
unsafe fn copy_text(text: *const c_char) -> Option<String> {
    // SAFETY: `text` is not null here, so the caller promises a NUL-terminated string.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })?;
    Some(text.to_string_lossy().trim().into())
}
