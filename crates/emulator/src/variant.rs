//! One operator's entry point: the library checks and computes it, on tensors laid over the emulated
//! memory.

use ascend_ops::op::generated::{Layouts, Platform};
use ascend_ops::op::{self, CType, Number, OpErrorKind, Operator, Value};
use ascend_ops::{DType, Device, Error, Layout, RawStorage, Tensor, sys};
use smallvec::SmallVec;

use crate::argument::{Arg, View, channels_first, unknown_dtype};
use crate::captured_draw::CapturedDraw;
use crate::format_cast::FormatCast;
use crate::misuse::Rule;
use crate::status::{ACLNN_INNER, API_NOT_SUPPORTED, Blame, KERNEL_FAULT, Outcome, Refusal};

/// Calls with up to this many arguments are checked without touching the allocator.
const INLINE: usize = 24;

/// One declaration of a C function. Other operators, or other entries of this one, may declare it too.
pub(crate) struct Variant {
    pub operator: &'static Operator,
    pub entry: &'static op::Entry,
    /// The positions of the parameters whose sizes the kernel finds.
    pub dynamic_outputs: Vec<usize>,
    /// Such a function has no kernel, since no operator sees a format that is not NZ.
    pub cast: Option<FormatCast>,
    draw: Option<CapturedDraw>,
}

/// The position and the shape of each output whose shape depends on the data.
pub(crate) type OutputShapes = Vec<(usize, Vec<usize>)>;

/// What a kernel has to tell, besides the values that it wrote.
pub(crate) struct KernelResult {
    pub shapes: OutputShapes,
    /// Why some kernel of the chip would not have handled the input.
    pub unreliable: Option<Box<str>>,
}

impl Variant {
    pub fn new(operator: &'static Operator, entry: &'static op::Entry) -> Self {
        let is_dynamic = |&at: &usize| operator.reports_size(entry, at);
        Self {
            operator,
            entry,
            dynamic_outputs: (0..entry.params.len()).filter(is_dynamic).collect(),
            cast: FormatCast::named(entry.name),
            draw: CapturedDraw::named(entry.name),
        }
    }

    #[inline]
    pub fn layouts(&self) -> &'static [Layouts] {
        let emulated = self.operator.model().emulated.as_ref();
        emulated.map_or(&[], |emulated| &emulated.layouts)
    }

    /// Refuses what the operator could not be given.
    #[inline]
    pub fn refuse_unknown_values(&self, args: &[Arg]) -> Outcome {
        for (param, arg) in self.entry.params.iter().zip(args) {
            match *arg {
                Arg::Complex(_) if self.operator.model().python().is_none() => {
                    return Err(Refusal::not_emulated("a complex scalar").about(param.name));
                }
                Arg::Int(code)
                    if param.ctype == CType::DataType && DType::from_acl(code as i32).is_none() =>
                {
                    return Err(unknown_dtype(code as i32).about(param.name));
                }
                _ => {}
            }
        }
        Ok(())
    }

    #[inline]
    pub fn has_dry_run(&self) -> bool {
        let emulated = self.operator.model().emulated.as_ref();
        emulated.is_some_and(|emulated| emulated.dry_run)
    }

    /// Has the reference look at a call that has passed the rules. That may wait for the worker.
    pub fn dry_run(&self, platform: Platform, args: &[Arg]) -> Outcome {
        self.with_values(platform, args, meta, |values| {
            self.operator
                .dry_run(self.entry, platform, values)
                .map_err(refused)
        })
    }

    /// # Safety
    ///
    /// `storages` has what [`View::locate`] gave for each view of `args`. That memory stays mapped,
    /// and nothing else writes it, or reads an output, until this returns.
    pub unsafe fn compute(
        &self,
        platform: Platform,
        args: &[Arg],
        storages: &[(*mut u8, usize)],
    ) -> Outcome<KernelResult> {
        let Self {
            operator, entry, ..
        } = self;
        if self.cast.is_some() {
            // SAFETY: `cast` asks of `storages` what this function does, and gets them unchanged.
            return unsafe { cast(platform, args, storages) };
        }
        let written = args.iter().flat_map(Arg::views).filter(|view| view.written);
        let written: op::Spans = written.map(|view| view.span().addresses()).collect();
        let mut storages = storages.iter();
        let on_host = |view: &View| {
            let &(base, len) = storages.next().expect("each view has a storage");
            // SAFETY: the caller keeps the range, and everyone else out of it. Outputs do not
            // overlap each other, and an input that overlaps one is copied.
            let tensor = unsafe {
                Tensor::from_raw(
                    &Device::cpu(),
                    storage_of(view, base, len),
                    view.dtype,
                    view.layout,
                )
            };
            let tensor = tensor.map_err(faulted)?;
            if !view.written && written.meet(&view.span().addresses()) {
                return copy_of(&tensor).map_err(faulted);
            }
            Ok(tensor)
        };
        self.with_values(platform, args, on_host, |values| {
            let reliable = operator.check_reliable_on(entry, platform, values);
            let found = match self.draw {
                Some(draw) => draw.run(values).map(|()| Vec::new()),
                None => operator.compute_entry_on(entry, platform, values),
            }
            .map_err(faulted)?;
            let shapes = found.into_iter().map(|(at, shape)| (at, shape.to_vec()));
            Ok(KernelResult {
                shapes: shapes.collect(),
                unreliable: reliable.err().map(|error| refused(error).message),
            })
        })
    }

    pub fn with_values<T>(
        &self,
        platform: Platform,
        args: &[Arg],
        mut tensor: impl FnMut(&View) -> Outcome<Tensor>,
        then: impl FnOnce(&[Value]) -> Outcome<T>,
    ) -> Outcome<T> {
        let entry = self.entry;
        let layouts = self.layouts();
        let mut tensors = SmallVec::<[Tensor; INLINE]>::new();
        for (position, arg) in args.iter().enumerate() {
            for view in arg.views() {
                tensors.push(match channels_first(view, position, layouts, platform) {
                    None => tensor(view)?,
                    Some(axes) => tensor(view)?.permute(axes).map_err(refused)?,
                });
            }
        }
        let mut values = SmallVec::<[Value; INLINE]>::new();
        let mut rest = &tensors[..];
        for (param, arg) in entry.params.iter().zip(args) {
            let (own, after) = rest.split_at(arg.views().len());
            rest = after;
            values.push(match arg {
                Arg::Null(_) => Value::None,
                Arg::Tensor(_) => Value::Tensor(&own[0]),
                Arg::Tensors(_) => Value::Tensors(own),
                Arg::Scalar(DType::Bool, value) => Value::Bool(value.is_true()),
                Arg::Scalar(_, Number::Int(value)) => Value::Int(*value as i64),
                Arg::Scalar(_, Number::Float(value)) | Arg::Float(value) => Value::Float(*value),
                Arg::Complex([real, imaginary]) => Value::Complex(*real, *imaginary),
                Arg::Ints(list) => Value::Ints(list),
                Arg::Floats(list) => Value::Floats(list),
                Arg::Bools(list) => Value::Bools(list),
                Arg::Text(text) => Value::Str(text),
                Arg::Int(code) if param.ctype == CType::DataType => {
                    DType::from_acl(*code as i32).into()
                }
                Arg::Int(value) => Value::Int(*value),
                Arg::Bool(value) => Value::Bool(*value),
            });
        }
        then(&values)
    }
}

/// # Safety
///
/// As for [`Variant::compute`].
unsafe fn cast(
    platform: Platform,
    args: &[Arg],
    storages: &[(*mut u8, usize)],
) -> Outcome<KernelResult> {
    let on_host = |(view, &(base, len)): (&View, &(*mut u8, usize))| {
        let layout = if view.holds_tiles {
            Layout::contiguous(&[len / view.dtype.bytes_for(1)])?
        } else {
            view.layout
        };
        let storage = RawStorage::new(base.cast(), len);
        // SAFETY: the caller keeps the range, and everyone else out of it. A copy between the two
        // tensors goes through a third if they overlap.
        unsafe { Tensor::from_raw(&Device::cpu(), storage, view.dtype, layout) }
    };
    let views = args.iter().flat_map(Arg::views);
    let tensors: Result<Vec<_>, _> = views.zip(storages).map(on_host).collect();
    FormatCast::run(platform, args, &tensors.map_err(faulted)?)?;
    Ok(KernelResult {
        shapes: OutputShapes::new(),
        unreliable: None,
    })
}

fn copy_of(tensor: &Tensor) -> ascend_ops::Result<Tensor> {
    Tensor::from_bytes(
        &Device::cpu(),
        tensor.dtype(),
        tensor.shape(),
        &tensor.to_bytes()?,
    )
}

#[inline]
fn storage_of(view: &View, base: *mut u8, len: usize) -> RawStorage {
    RawStorage::new(base.cast(), len).with_format(if view.holds_tiles {
        sys::ACL_FORMAT_FRACTAL_NZ
    } else {
        sys::ACL_FORMAT_ND
    })
}

/// A tensor like `view`, with no memory.
#[inline]
pub(crate) fn meta(view: &View) -> Outcome<Tensor> {
    // SAFETY: a meta tensor never touches its storage.
    unsafe {
        Tensor::from_raw(
            &Device::meta(),
            storage_of(view, std::ptr::null_mut(), 0),
            view.dtype,
            view.layout,
        )
    }
    .map_err(refused)
}

#[cold]
pub(crate) fn refused(error: Error) -> Refusal {
    let Error::Op(error) = error else {
        return Refusal::invalid(error.to_string());
    };
    let refusal = Refusal::new(error.status(), error.kind.to_string());
    match error.kind {
        OpErrorKind::ReferenceFailed { .. } => Refusal {
            status: ACLNN_INNER,
            blame: Blame::Reference,
            ..refusal
        },
        OpErrorKind::UnsupportedOption { .. }
        | OpErrorKind::UnsupportedMode { .. }
        | OpErrorKind::NoPython { .. } => Refusal {
            status: API_NOT_SUPPORTED,
            blame: Blame::Emulator,
            ..refusal
        },
        _ => refusal,
    }
}

/// The shapes passed phase one, so what is left to be wrong is the values.
#[cold]
fn faulted(error: Error) -> Refusal {
    match error {
        Error::Op(error) if matches!(error.kind, OpErrorKind::NoKernel { .. }) => {
            Refusal::not_emulated("an operator whose spec names no reference")
        }
        Error::Op(ref cause) if matches!(cause.kind, OpErrorKind::NoPython { .. }) => {
            refused(error)
        }
        Error::Op(ref cause) if matches!(cause.kind, OpErrorKind::ReferenceFailed { .. }) => {
            refused(error).with_status(KERNEL_FAULT)
        }
        Error::Op(error) => {
            Refusal::misuse(Rule::KernelInput, KERNEL_FAULT, error.kind.to_string())
        }
        // A kernel found that indices do not fit, where no rule could tell.
        Error::InvalidLayout { .. } => {
            Refusal::misuse(Rule::KernelInput, KERNEL_FAULT, error.to_string())
        }
        Error::OutOfBounds { .. } => {
            let message = format!("the result does not fit its output: {error}");
            Refusal::misuse(Rule::OutOfBounds, KERNEL_FAULT, message)
        }
        _ => Refusal::new(KERNEL_FAULT, error.to_string()),
    }
}
