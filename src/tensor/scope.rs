//! The device on which a tensor's methods run.

use std::cell::RefCell;

use crate::{Device, Tensor};

thread_local! {
    /// The device of the innermost [`Device::scope`].
    static CURRENT: RefCell<Option<Device>> = const { RefCell::new(None) };
}

/// Puts the outer scope's device back, even after a panic.
struct Outer(Option<Device>);

impl Drop for Outer {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

impl Device {
    /// Calls `work`. Meanwhile, on this thread, methods such as [`Tensor::matmul`] run on this
    /// device if it can use their tensor: on its stream or threads, and with its allocator.
    ///
    /// ```
    /// use ascend_ops::Tensor;
    ///
    /// let npu = ascend_ops_emulator::open_device("emulator")?;
    /// let x = Tensor::from_slice(&npu, &[1.0f32, 2.0], &[2])?;
    /// let side = npu.new_stream()?;
    /// let y = side.scope(|| &x * &x)?;
    /// assert_eq!(y.to_vec::<f32>()?, [1.0, 4.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn scope<R>(&self, work: impl FnOnce() -> R) -> R {
        let _outer = Outer(CURRENT.replace(Some(self.clone())));
        work()
    }
}

impl Tensor {
    /// The device of the current scope, or else the one that the tensor was made on.
    #[inline]
    pub(crate) fn running_device(&self) -> Device {
        let usable = |current: &Option<Device>| current.clone().filter(|device| self.is_on(device));
        // A thread that is ending has no scope left.
        let current = CURRENT.try_with(|current| usable(&current.borrow()));
        match (current, self.storage()) {
            (Ok(Some(device)), _) => device,
            (_, Some(storage)) if storage.is_for_reference => Device::reference(),
            _ => self.device(),
        }
    }
}
