//! A launch with all that it needs to compute outside the emulator's lock.

use ascend_ops::Chip;

use crate::argument::{Arg, View};
use crate::device::{Heap, Pages};
use crate::objects::Launch;
use crate::release::Release;
use crate::settings::Settings;
use crate::spec::{Computed, FromSpec};
use crate::status::Outcome;

pub(crate) struct Kernel {
    spec: &'static FromSpec,
    form: usize,
    chip: Chip,
    release: Release,
    args: Vec<Arg>,
    /// For each view of `args`: where the host holds its storage, and the length.
    storages: Vec<(*mut u8, usize)>,
    /// A device's reset frees its memory even under a peer's kernel.
    _pages: Vec<Pages>,
}

impl Kernel {
    pub fn start(launch: &Launch, settings: &Settings, heap: &mut Heap) -> Outcome<Self> {
        let Launch {
            entry, form, args, ..
        } = launch;
        let views = || args.iter().flat_map(Arg::views);
        let storages = views()
            .map(|view| view.locate(heap))
            .collect::<Outcome<_>>()?;
        let pages_of = |view: &View| Some(heap.allocation(view.span().start)?.pages());
        Ok(Self {
            spec: &entry.spec,
            form: *form,
            chip: settings.chip,
            release: settings.release,
            args: args.clone(),
            storages,
            _pages: views().filter_map(pages_of).collect(),
        })
    }

    /// # Safety
    ///
    /// Until it returns, nothing else writes within the span of one of its tensors, or reads within
    /// that of an output.
    pub unsafe fn run(self) -> Outcome<Computed> {
        let Self {
            spec,
            form,
            chip,
            release,
            args,
            storages,
            ..
        } = &self;
        // SAFETY: `_pages` keeps the storages mapped, and the caller keeps everyone else out.
        unsafe { spec.compute(*form, *chip, *release, args, storages) }
    }
}
