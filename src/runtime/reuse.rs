//! Executors that serve again, so that a call of a known kind needs no descriptor and no first phase.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use arrayvec::ArrayVec;

use super::arguments::Operands;
use super::context::ContextGuard;
use super::deferred_error::DeferredError;
use super::descriptors::RawArgs;
use super::phases::{Executor, ExecutorGuard};
use super::{AclArg, Cann, EntrySymbol, Scalar, Stream, lock};
use crate::{Device, Result, Tensor, sys};

/// A stream keeps the executors of the last so many kinds of call, and of at most twice as many.
const GENERATION: usize = 1024;
/// A call that takes more words to describe is planned every time.
const MAX_WORDS: usize = 256;

/// A key tells alignments apart up to 2 to this power.
const MAX_ALIGNMENT_BITS: u32 = 9;

/// How a cached executor is told the address of a tensor argument.
#[derive(Clone, Copy)]
pub(crate) enum AddressIndex {
    Input(usize),
    Output(usize),
    /// It is not told, and serves only calls with the same address.
    Unknown,
}

/// The executors of one stream.
pub(super) struct ExecutorCache {
    cann: Cann,
    context: sys::aclrtContext,
    failure: Arc<DeferredError>,
    /// By the hash of their key: the recently used ones, and the others.
    generations: Mutex<[HashMap<u64, Box<CachedExecutor>>; 2]>,
}

// SAFETY: only the thread that made an executor launches it, and it takes it out for that. CANN
// lets any thread destroy it while that one lives, which `ThreadCleanup` sees to.
unsafe impl Send for ExecutorCache {}
// SAFETY: all that changes is under the lock.
unsafe impl Sync for ExecutorCache {}

struct CachedExecutor {
    thread: u64,
    key: Vec<u64>,
    /// `None` if CANN has refused to repeat it.
    executor: Option<Executor>,
    movable: Vec<Movable>,
}

/// A tensor argument whose address is not in the key.
struct Movable {
    position: usize,
    descriptor: *mut sys::aclTensor,
    address: *mut u8,
}

thread_local! {
    static THREAD: Cell<u64> = const { Cell::new(0) };
    /// First used after a launch, so that it ends before what CANN keeps for the thread.
    static CLEANUP: ThreadCleanup = const { ThreadCleanup(RefCell::new(Vec::new())) };
}

/// Unlike the system's number for a thread, never used again.
#[inline]
fn thread_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    if THREAD.get() == 0 {
        THREAD.set(NEXT.fetch_add(1, Ordering::Relaxed));
    }
    THREAD.get()
}

/// Destroys a thread's executors when it ends, since they must not outlive it.
struct ThreadCleanup(RefCell<Vec<Weak<ExecutorCache>>>);

impl ThreadCleanup {
    fn watch(&self, executors: &Arc<ExecutorCache>) {
        let mut watched = self.0.borrow_mut();
        if !watched
            .iter()
            .any(|it| it.as_ptr() == Arc::as_ptr(executors))
        {
            watched.retain(|it| it.strong_count() > 0);
            watched.push(Arc::downgrade(executors));
        }
    }
}

impl Drop for ThreadCleanup {
    fn drop(&mut self) {
        for executors in self.0.get_mut().iter().filter_map(Weak::upgrade) {
            executors.destroy_where(|cached| cached.thread == thread_id());
        }
    }
}

impl ExecutorCache {
    /// The stream calls [`clear`](Self::clear) before its context can end.
    pub(super) fn new(
        cann: &Cann,
        context: sys::aclrtContext,
        failure: &Arc<DeferredError>,
    ) -> Self {
        Self {
            cann: cann.clone(),
            context,
            failure: failure.clone(),
            generations: Mutex::default(),
        }
    }

    pub(super) fn clear(&self) {
        self.destroy_where(|_| true);
    }

    /// It holds the lock, so that the stream cannot end meanwhile.
    fn destroy_where(&self, chosen: impl Fn(&CachedExecutor) -> bool) {
        for generation in lock(&self.generations).iter_mut() {
            self.destroy(
                generation
                    .extract_if(|_, cached| chosen(cached))
                    .map(|it| it.1),
            );
        }
    }

    fn destroy(&self, all: impl IntoIterator<Item = Box<CachedExecutor>>) {
        let mut context = None;
        for mut executor in all.into_iter().filter_map(|cached| cached.executor) {
            // SAFETY: there are executors only while the stream keeps the context alive.
            let enter = || unsafe { ContextGuard::enter(&self.cann, self.context) };
            context.get_or_insert_with(|| self.failure.keep(enter()));
            executor.destroy(&self.cann, &self.failure);
        }
    }

    #[inline]
    fn take(&self, hash: u64) -> Option<Box<CachedExecutor>> {
        let [recent, old] = &mut *lock(&self.generations);
        recent.remove(&hash).or_else(|| old.remove(&hash))
    }

    #[inline]
    fn put(&self, hash: u64, cached: Box<CachedExecutor>) {
        let [recent, old] = &mut *lock(&self.generations);
        if recent.len() >= GENERATION {
            self.destroy(old.drain().map(|(_, cached)| cached));
            mem::swap(recent, old);
        }
        self.destroy(recent.insert(hash, cached));
    }
}

/// All that a first phase sees of a call, but for the addresses that can be changed.
struct Key<'a, 'b> {
    words: ArrayVec<u64, MAX_WORDS>,
    device: &'b Device,
    operands: &'b mut Operands<'a>,
}

impl<'a> Key<'a, '_> {
    /// `None` if the call is too long, or is one that lowering would refuse for its memory.
    #[inline]
    fn encode(&mut self, args: &[AclArg<'a>], indices: &[AddressIndex]) -> Option<()> {
        for (arg, index) in args.iter().zip(indices) {
            // The entry point fixes the type of each argument. Only its presence can differ.
            self.word(u64::from(matches!(arg, AclArg::Null)))?;
            let is_movable = !matches!(index, AddressIndex::Unknown);
            let writes = matches!(arg, AclArg::Output(_) | AclArg::Outputs(_));
            match *arg {
                AclArg::Null => {}
                AclArg::Input(tensor) | AclArg::Output(tensor) => {
                    self.tensor(tensor, writes, is_movable)?
                }
                AclArg::Inputs(list) | AclArg::Outputs(list) => {
                    self.word(list.len() as u64)?;
                    (list.iter()).try_for_each(|tensor| self.tensor(tensor, writes, false))?
                }
                AclArg::Scalar(Scalar::Int(value)) => self.list([0, value as u64].into_iter())?,
                AclArg::Scalar(Scalar::Float(value)) => {
                    self.list([1, value.to_bits()].into_iter())?
                }
                AclArg::Scalar(Scalar::Bool(value)) => self.list([2, value.into()].into_iter())?,
                AclArg::Ints(list) => self.list(list.iter().map(|&value| value as u64))?,
                AclArg::Floats(list) => self.list(list.iter().map(|value| value.to_bits()))?,
                AclArg::Bools(list) => self.list(list.iter().map(|&value| value.into()))?,
                AclArg::Str(text) => self.list(text.bytes().map(u64::from))?,
                AclArg::F64(value) => self.word(value.to_bits())?,
                AclArg::F32(value) => self.word(value.to_bits().into())?,
                AclArg::I64(value) => self.word(value as u64)?,
                AclArg::I32(value) => self.word(value as u64)?,
                AclArg::I8(value) => self.word(value as u64)?,
                AclArg::U64(value) => self.word(value)?,
                AclArg::Bool(value) => self.word(value.into())?,
                // Only optimisers take these, with other numbers at each step.
                AclArg::Scalars(_) => return None,
            }
        }
        Some(())
    }

    #[inline]
    fn tensor(&mut self, tensor: &'a Tensor, writes: bool, is_movable: bool) -> Option<()> {
        let storage = tensor.storage().filter(|_| tensor.is_on(self.device))?;
        if writes && tensor.require_writable().is_err() {
            return None;
        }
        // A first phase may plan for arguments that share memory, or for their alignment.
        let mut earlier = self.operands.0.iter();
        let alias = earlier.position(|other| other.storage.base == storage.base);
        self.word(alias.map_or(u64::MAX, |position| position as u64))?;
        self.word(if is_movable {
            storage
                .base
                .addr()
                .trailing_zeros()
                .min(MAX_ALIGNMENT_BITS)
                .into()
        } else {
            storage.base.addr() as u64
        })?;
        self.operands.add(storage, writes);
        tensor.encode_view(|numbers| {
            let words = bytemuck::cast_slice(numbers);
            self.words.try_extend_from_slice(words).ok()
        })
    }

    #[inline]
    fn list(&mut self, mut values: impl ExactSizeIterator<Item = u64>) -> Option<()> {
        self.word(values.len() as u64)?;
        values.try_for_each(|value| self.word(value))
    }

    #[inline]
    fn word(&mut self, word: u64) -> Option<()> {
        self.words.try_push(word).ok()
    }
}

#[inline]
fn hash_of(words: &[u64]) -> u64 {
    let mix =
        |hash: u64, word: &u64| (hash.rotate_left(5) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    words.iter().fold(0, mix)
}

impl CachedExecutor {
    /// Points the executor at the tensors of `args`, which have its key.
    #[inline]
    fn retarget(
        &mut self,
        cann: &Cann,
        args: &[AclArg<'_>],
        indices: &[AddressIndex],
    ) -> Result<()> {
        let Some(executor) = &self.executor else {
            return Ok(());
        };
        for movable in &mut self.movable {
            let address = address_of(&args[movable.position]).expect("the key says it is a tensor");
            if mem::replace(&mut movable.address, address) == address {
                continue;
            }
            let handle = executor.handle;
            let tensor = movable.descriptor;
            let to = address.cast();
            // SAFETY: the executor is repeatable, and was made with this descriptor at this index.
            // The storage is as long as the one that it replaces.
            unsafe {
                match indices[movable.position] {
                    AddressIndex::Input(at) => {
                        acl!(cann, aclSetInputTensorAddr(handle, at, tensor, to))
                    }
                    AddressIndex::Output(at) => {
                        acl!(cann, aclSetOutputTensorAddr(handle, at, tensor, to))
                    }
                    AddressIndex::Unknown => unreachable!("such a tensor is not movable"),
                }
            }?;
        }
        Ok(())
    }
}

#[inline]
fn address_of(arg: &AclArg<'_>) -> Option<*mut u8> {
    match arg {
        AclArg::Input(tensor) | AclArg::Output(tensor) => Some(tensor.storage()?.base),
        _ => None,
    }
}

impl Device {
    /// [`launch_by`](Self::launch_by), with the executor of an earlier call where there is one.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch), and `indices` has CANN's index for each of `args`.
    #[inline]
    pub(crate) unsafe fn launch_reusing(
        &self,
        symbol: &'static EntrySymbol,
        adapter: Option<sys::PhaseOne>,
        args: &[AclArg<'_>],
        indices: &[AddressIndex],
    ) -> Result<()> {
        // SAFETY: the caller meets the terms of `launch`, which are those of `launch_by`.
        let plan_afresh = || unsafe { self.launch_by(symbol, adapter, args) };
        let stream = self.require_stream()?;
        let is_plain = self.allocator().is_none() && !super::capture::is_active();
        let Some(executors) = stream.executors.as_ref().filter(|_| is_plain) else {
            return plan_afresh();
        };
        let mut operands = Operands::default();
        let mut key = Key {
            words: ArrayVec::new(),
            device: self,
            operands: &mut operands,
        };
        key.words.push(thread_id());
        key.words.push(std::ptr::from_ref(symbol).addr() as u64);
        if key.encode(args, indices).is_none() {
            return plan_afresh();
        }
        let words = &key.words[..];
        let hash = hash_of(words);
        let _context = stream.enter()?;
        if let Some(mut cached) = executors.take(hash) {
            if cached.key == words && cached.retarget(&stream.cann, args, indices).is_ok() {
                let launched = match &mut cached.executor {
                    Some(executor) => executor.submit(stream, key.operands, None),
                    None => plan_afresh(),
                };
                match launched {
                    Ok(()) => executors.put(hash, cached),
                    Err(_) => executors.destroy([cached]),
                }
                return launched;
            }
            executors.destroy([cached]);
        }
        // SAFETY: the caller promises that `adapter`, `args` and `indices` match the operator's
        // prototype, and `_context` keeps the stream's context current.
        let cached =
            unsafe { self.launch_first(stream, (symbol, adapter), (args, indices), words) }?;
        match CLEANUP.try_with(|cleanup| cleanup.watch(executors)) {
            Ok(()) => executors.put(hash, cached),
            Err(_) => executors.destroy([cached]),
        }
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`launch_reusing`](Self::launch_reusing), and the stream's context is current.
    #[cold]
    unsafe fn launch_first(
        &self,
        stream: &Arc<Stream>,
        (symbol, adapter): (&'static EntrySymbol, Option<sys::PhaseOne>),
        (args, indices): (&[AclArg<'_>], &[AddressIndex]),
        key: &[u64],
    ) -> Result<Box<CachedExecutor>> {
        let cann = &stream.cann;
        let phases = cann.phases(symbol)?;
        let blank = || Executor::new(symbol, phases.phase_two);
        let mut guard = ExecutorGuard(blank(), stream);
        let executor = &mut guard.0;
        let mut operands = Operands::default();
        let mut raw = RawArgs::new();
        let phase_one = (adapter, phases.phase_one);
        // SAFETY: the caller promises that `adapter` and `args` match the operator's prototype, and the
        // stream's context is current.
        unsafe { executor.prepare((self, stream), phase_one, args, &mut operands, &mut raw) }?;
        // A refusal leaves the executor good for one launch.
        let is_repeatable = executor.make_repeatable(cann).is_ok();
        executor.submit(stream, &operands, None)?;
        let movable = (0..args.len())
            .filter(|&position| !matches!(indices[position], AddressIndex::Unknown))
            .filter_map(|position| {
                let address = address_of(&args[position])?;
                // SAFETY: a tensor is lowered to a pointer.
                let descriptor = unsafe { raw[position].ptr }.cast();
                Some(Movable {
                    position,
                    descriptor,
                    address,
                })
            });
        Ok(Box::new(CachedExecutor {
            thread: thread_id(),
            key: key.to_vec(),
            executor: is_repeatable.then(|| mem::replace(executor, blank())),
            movable: movable.collect(),
        }))
    }
}
