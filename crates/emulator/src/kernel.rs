//! A launch with all that it needs to compute outside the emulator's lock.

use ascend_ops::op::generated::Platform;

use crate::argument::{Arg, View};
use crate::device::{Heap, Pages};
use crate::objects::Launch;
use crate::settings::Settings;
use crate::status::Outcome;
use crate::variant::{KernelResult, Variant};

pub(crate) struct Kernel {
    variant: &'static Variant,
    platform: Platform,
    args: Vec<Arg>,
    /// For each view of `args`: where the host holds its storage, and the length.
    storages: Vec<(*mut u8, usize)>,
    /// A device's reset frees its memory even under a peer's kernel.
    _pages: Vec<Pages>,
}

impl Kernel {
    pub fn start(launch: &Launch, settings: &Settings, heap: &mut Heap) -> Outcome<Self> {
        let Launch { variant, args, .. } = launch;
        let views = || args.iter().flat_map(Arg::views);
        let storages = views()
            .map(|view| view.locate(heap))
            .collect::<Outcome<_>>()?;
        let pages_of = |view: &View| Some(heap.allocation(view.span().start)?.pages());
        Ok(Self {
            variant,
            platform: settings.platform(),
            args: args.clone(),
            storages,
            _pages: views().filter_map(pages_of).collect(),
        })
    }

    /// # Safety
    ///
    /// Until it returns, nothing else writes within the span of one of its tensors, or reads within
    /// that of an output.
    pub unsafe fn run(self) -> Outcome<KernelResult> {
        // SAFETY: `_pages` keeps the storages mapped, and the caller keeps everyone else out.
        unsafe {
            self.variant
                .compute(self.platform, &self.args, &self.storages)
        }
    }
}
