//! Entry points that come from a spec: the library checks and computes them, on tensors laid over
//! the emulated memory.

use std::sync::OnceLock;

use ascend_ops::op::generated::{Context, Platform};
use ascend_ops::op::{self, CType, Number, Operator, Value};
use ascend_ops::{Chip, DType, Device, Error, RawStorage, Tensor};
use smallvec::SmallVec;

use crate::argument::{Arg, Role, View, check_formats, unknown_dtype};
use crate::misuse::Rule;
use crate::release::Release;
use crate::rules::Rules;
use crate::status::{ACLNN_INVALID, API_NOT_SUPPORTED, Blame, KERNEL_FAULT, Outcome, Refusal};

/// Calls with up to this many arguments are checked without touching the allocator.
const INLINE: usize = 24;

/// The entry points of one name among a crate's operators. They share a prototype, and differ in
/// chips, shapes or constants.
pub(crate) struct FromSpec {
    operator: &'static Operator,
    name: &'static str,
    forms: OnceLock<(Vec<OperatorEntry>, Option<Release>)>,
}

struct OperatorEntry {
    operator: &'static Operator,
    entry: &'static op::Entry,
    /// The positions of the parameters whose sizes the kernel finds.
    dynamic_outputs: Vec<usize>,
}

/// The position and the shape of each output whose shape depends on the data.
pub(crate) type FoundShapes = Vec<(usize, Vec<usize>)>;

/// What a kernel has to tell, besides the values that it wrote.
pub(crate) struct Computed {
    pub shapes: FoundShapes,
    /// Why some kernel of the chip would not have handled the input.
    pub unreliable: Option<Box<str>>,
}

impl FromSpec {
    pub const fn new(operator: &'static Operator, name: &'static str) -> Self {
        Self {
            operator,
            name,
            forms: OnceLock::new(),
        }
    }

    #[inline]
    fn resolved(&self) -> &(Vec<OperatorEntry>, Option<Release>) {
        self.forms.get_or_init(|| {
            let mut forms = Vec::new();
            for &operator in (self.operator.code.siblings)() {
                for entry in operator
                    .entries
                    .iter()
                    .filter(|entry| entry.name == self.name)
                {
                    let is_dynamic = |&at: &usize| operator.reports_size(entry, at);
                    forms.push(OperatorEntry {
                        operator,
                        entry,
                        dynamic_outputs: (0..entry.params.len()).filter(is_dynamic).collect(),
                    });
                }
            }
            let entries = forms.iter().map(|form| form.entry);
            let shipped = entries.filter(|entry| !entry.custom_package);
            let since = shipped
                .map(|entry| entry.since.map_or(Release::V8_1, Release::first_after))
                .min();
            (forms, since)
        })
    }

    /// The first release that ships it, or `None` if only a custom operator package has it.
    pub fn since(&self) -> Option<Release> {
        self.resolved().1
    }

    #[inline]
    pub fn param(&self, index: usize) -> (&'static str, Role) {
        let param = &self.resolved().0[0].entry.params[index];
        (
            param.name,
            if param.is_output() {
                Role::Output
            } else {
                Role::Input
            },
        )
    }

    /// The positions of the outputs whose shapes depend on the data.
    #[inline]
    pub fn dynamic_outputs(&self, form: usize) -> &[usize] {
        &self.resolved().0[form].dynamic_outputs
    }

    /// Applies the operator's own rules, and tells which of its forms took the call.
    pub fn check(
        &self,
        chip: Chip,
        release: Release,
        rules: &Rules,
        args: &mut [Arg],
    ) -> Outcome<usize> {
        let platform = platform(chip, release);
        let forms = &self.resolved().0;
        let meta = |view: &View| {
            // SAFETY: a meta tensor never touches its storage.
            unsafe {
                Tensor::from_raw(
                    &Device::meta(),
                    RawStorage::new(std::ptr::null_mut(), 0),
                    view.dtype,
                    view.layout,
                )
            }
            .map_err(refused)
        };
        refuse_unknown_values(forms[0].entry, args)?;
        let formats = forms[0].entry.model().formats.iter();
        let formats = formats.filter(|(on, _)| on.contains(platform));
        check_formats(args, formats.map(|(_, rule)| *rule), |at| self.param(at).0)?;
        let (form, masked) = with_values(forms[0].entry, args, meta, |values| {
            let strictly = Context::on(platform);
            match self.first_form_to_take(values, strictly) {
                Err(Error::Op(error))
                    if matches!(error.kind, op::OpErrorKind::UnsupportedDType { .. }) =>
                {
                    let message = format!("on {platform}, {}", error.kind);
                    rules.report(Rule::ChipDtype, ACLNN_INVALID, message)?;
                    let waived = Context {
                        waives_dtype_limits: true,
                        ..strictly
                    };
                    self.first_form_to_take(values, waived).map_err(refused)
                }
                outcome => outcome.map_err(refused),
            }
        })?;
        for (_, arg) in args
            .iter_mut()
            .enumerate()
            .filter(|(position, _)| masked >> position & 1 == 1)
        {
            arg.views_mut()
                .iter_mut()
                .for_each(|view| view.written = false);
        }
        let entry = forms[form].entry;
        for (position, arg) in args.iter().enumerate() {
            let is_strided = |view: &View| view.written && !view.layout.is_contiguous();
            if arg.views().iter().any(is_strided) && entry.ignores_strides(position, platform) {
                let message = format!(
                    "`{}` is strided, but {platform} writes it densely, over its neighbours",
                    entry.params[position].name
                );
                rules.report(Rule::StridedOutput, ACLNN_INVALID, message)?;
            }
        }
        Ok(form)
    }

    /// That form, and the parameters that the call switches off. The error is that of the first
    /// form whose constants fit, or else of the first.
    #[inline]
    fn first_form_to_take(&self, values: &[Value], cx: Context) -> Result<(usize, u64), Error> {
        let forms = &self.resolved().0;
        let check = |form: usize| {
            let OperatorEntry {
                operator, entry, ..
            } = forms[form];
            Ok((form, operator.check_entry_in(entry, cx, values)?))
        };
        let is_on_chip = |form: &usize| cx.platform.is_some_and(|on| forms[*form].entry.is_on(on));
        let mut on_chip = (0..forms.len()).filter(is_on_chip);
        let first = check(on_chip.next().unwrap_or(0));
        let has_other_constants = |error: &Error| matches!(error, Error::Op(error) if matches!(error.kind, op::OpErrorKind::UnsupportedOption { .. }));
        on_chip.fold(first, |outcome, form| {
            outcome.or_else(|earlier| {
                check(form).map_err(|later| {
                    match has_other_constants(&earlier) && !has_other_constants(&later) {
                        true => later,
                        false => earlier,
                    }
                })
            })
        })
    }

    /// # Safety
    ///
    /// `storages` has what [`View::locate`] gave for each view of `args`. That memory stays mapped,
    /// and nothing else writes it, or reads an output, until this returns.
    pub unsafe fn compute(
        &self,
        form: usize,
        chip: Chip,
        release: Release,
        args: &[Arg],
        storages: &[(*mut u8, usize)],
    ) -> Outcome<Computed> {
        let platform = platform(chip, release);
        let OperatorEntry {
            operator, entry, ..
        } = self.resolved().0[form];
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
                    RawStorage::new(base.cast(), len),
                    view.dtype,
                    view.layout,
                )
            };
            match !view.written && written.meet(&view.span().addresses()) {
                true => tensor.and_then(|tensor| {
                    Tensor::from_bytes(
                        &Device::cpu(),
                        view.dtype,
                        view.shape(),
                        &tensor.to_bytes()?,
                    )
                }),
                false => tensor,
            }
            .map_err(faulted)
        };
        with_values(entry, args, on_host, |values| {
            let reliable = operator.check_reliable_on(entry, platform, values);
            let found = operator
                .compute_entry_on(entry, platform, values)
                .map_err(faulted)?;
            let shapes = found.into_iter().map(|(at, shape)| (at, shape.to_vec()));
            Ok(Computed {
                shapes: shapes.collect(),
                unreliable: reliable.err().map(|error| refused(error).message),
            })
        })
    }
}

#[inline]
fn platform(chip: Chip, release: Release) -> Platform {
    let [major, minor] = release.numbers();
    Platform::with_release(chip, major as u8, minor as u8)
}

/// Refuses what a [`Value`] cannot hold.
#[inline]
fn refuse_unknown_values(entry: &op::Entry, args: &[Arg]) -> Outcome {
    for (param, arg) in entry.params.iter().zip(args) {
        match *arg {
            Arg::Scalar(DType::Complex64 | DType::Complex128, _) => {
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

fn with_values<T>(
    entry: &op::Entry,
    args: &[Arg],
    mut tensor: impl FnMut(&View) -> Outcome<Tensor>,
    then: impl FnOnce(&[Value]) -> Outcome<T>,
) -> Outcome<T> {
    let mut tensors = SmallVec::<[Tensor; INLINE]>::new();
    for view in args.iter().flat_map(Arg::views) {
        tensors.push(tensor(view)?);
    }
    let (mut values, mut rest) = (SmallVec::<[Value; INLINE]>::new(), &tensors[..]);
    for (param, arg) in entry.params.iter().zip(args) {
        let own;
        (own, rest) = rest.split_at(arg.views().len());
        values.push(match arg {
            Arg::Null(_) => Value::None,
            Arg::Tensor(_) => Value::Tensor(&own[0]),
            Arg::Tensors(_) => Value::Tensors(own),
            Arg::Scalar(DType::Bool, value) => Value::Bool(value.is_true()),
            Arg::Scalar(_, Number::Int(value)) => Value::Int(*value as i64),
            Arg::Scalar(_, Number::Float(value)) | Arg::Float(value) => Value::Float(*value),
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

#[cold]
fn refused(error: Error) -> Refusal {
    let Error::Op(error) = error else {
        return Refusal::invalid(error.to_string());
    };
    let refusal = Refusal::new(error.status(), error.kind.to_string());
    match error.kind {
        op::OpErrorKind::UnsupportedOption { .. } | op::OpErrorKind::UnsupportedMode { .. } => {
            Refusal {
                status: API_NOT_SUPPORTED,
                blame: Blame::Emulator,
                ..refusal
            }
        }
        _ => refusal,
    }
}

/// The shapes passed phase one, so what is left to be wrong is the values.
#[cold]
fn faulted(error: Error) -> Refusal {
    match error {
        Error::Op(error) if matches!(error.kind, op::OpErrorKind::NoKernel { .. }) => {
            Refusal::not_emulated("an operator whose spec names no reference")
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
