//! Entry points that come from a spec: which of its variants takes a call.

use std::sync::OnceLock;

use ascend_ops::Error;
use ascend_ops::op::generated::{Context, Platform};
use ascend_ops::op::{self, EntryParam, Operator, Value};

use crate::argument::{Arg, Role, View, check_formats, check_layouts, mark_tiled_weights};
use crate::format_cast::FormatCast;
use crate::misuse::Rule;
use crate::release::Release;
use crate::rules::Rules;
use crate::spec_file::SpecFile;
use crate::status::{ACLNN_INVALID, Outcome};
use crate::variant::{Variant, meta, refused};

/// The entry points of one name among a set of operators. They share a prototype, and differ in
/// chips, shapes or constants.
pub(crate) struct FromSpec {
    source: Source,
    name: &'static str,
    variants: OnceLock<Vec<Variant>>,
    since: OnceLock<Option<Release>>,
}

/// The set of operators.
pub(crate) enum Source {
    /// Those that were made with this one.
    Operator(&'static Operator),
    /// With the first release that ships the function, which is known without parsing the file.
    LongTail(&'static SpecFile, Option<&'static str>),
}

impl FromSpec {
    pub const fn new(source: Source, name: &'static str) -> Self {
        Self {
            source,
            name,
            variants: OnceLock::new(),
            since: OnceLock::new(),
        }
    }

    #[inline]
    fn variants(&self) -> &[Variant] {
        self.variants.get_or_init(|| {
            let operators = match self.source {
                Source::Operator(operator) => operator.code.siblings(),
                Source::LongTail(file, _) => file.operators(),
            };
            let variants = operators.iter().flat_map(|&operator| {
                let named = operator.entries.iter().filter(|it| it.name == self.name);
                named.map(move |entry| Variant::new(operator, entry))
            });
            variants.collect()
        })
    }

    /// The first release that ships it, or `None` if only a custom operator package has it.
    #[inline]
    pub fn since(&self) -> Option<Release> {
        *self.since.get_or_init(|| match self.source {
            Source::LongTail(_, since) => since.map(Release::first_after),
            Source::Operator(_) => {
                let entries = self.variants().iter().map(|variant| variant.entry);
                let shipped = entries.filter(|entry| !entry.custom_package);
                shipped
                    .map(|entry| entry.since.map_or(Release::V8_1, Release::first_after))
                    .min()
            }
        })
    }

    #[inline]
    pub fn params(&self) -> &'static [EntryParam] {
        self.variants()[0].entry.params
    }

    #[inline]
    pub fn param(&self, index: usize) -> (&'static str, Role) {
        let param = &self.params()[index];
        let role = if param.is_output() {
            Role::Output
        } else {
            Role::Input
        };
        (param.name, role)
    }

    /// Whether the two have the same C types, and write the same parameters.
    pub fn is_like(&self, other: &Self) -> bool {
        let described = |param: &EntryParam| (param.ctype, param.is_output());
        let own = self.params().iter().map(described);
        own.eq(other.params().iter().map(described))
    }

    /// Applies the operator's own rules, and tells which of its variants took the call.
    pub fn check(&self, platform: Platform, rules: &Rules, args: &mut [Arg]) -> Outcome<&Variant> {
        let first = &self.variants()[0];
        first.refuse_unknown_values(args)?;
        let name = |at| self.param(at).0;
        if first.cast.is_none() {
            let model = first.entry.model();
            mark_tiled_weights(args, &model.tiled, rules, name)?;
            check_layouts(args, first.layouts(), platform, name)?;
            let formats = model.formats.iter().filter(|(on, _)| on.contains(platform));
            check_formats(args, formats.map(|(_, rule)| *rule), name)?;
        }
        let (variant, masked) = first.with_values(platform, args, meta, |values| {
            let strictly = Context::on(platform);
            match self.first_accepting_variant(values, strictly) {
                Err(Error::Op(error))
                    if matches!(error.kind, op::OpErrorKind::UnsupportedDType { .. }) =>
                {
                    let message = format!("on {platform}, {}", error.kind);
                    rules.report(Rule::ChipDtype, ACLNN_INVALID, message)?;
                    let waived = Context {
                        waives_dtype_limits: true,
                        ..strictly
                    };
                    self.first_accepting_variant(values, waived)
                        .map_err(refused)
                }
                outcome => outcome.map_err(refused),
            }
        })?;
        for (position, arg) in args.iter_mut().enumerate() {
            if masked >> position & 1 == 1 {
                for view in arg.views_mut() {
                    view.written = false;
                }
            }
        }
        if variant.cast.is_some() {
            FormatCast::check(platform, rules, args)?;
        }
        let entry = variant.entry;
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
        Ok(variant)
    }

    /// That variant, and the parameters that the call switches off. The error is that of the first
    /// variant whose constants fit, or else of the first.
    #[inline]
    fn first_accepting_variant<'a>(
        &'a self,
        values: &[Value],
        cx: Context,
    ) -> Result<(&'a Variant, u64), Error> {
        let variants = self.variants();
        let check = |variant: &'a Variant| {
            Ok((
                variant,
                variant.operator.check_entry_in(variant.entry, cx, values)?,
            ))
        };
        let is_on_chip = |variant: &&Variant| cx.platform.is_some_and(|on| variant.entry.is_on(on));
        let mut on_chip = variants.iter().filter(is_on_chip);
        let mut error = match check(on_chip.next().unwrap_or(&variants[0])) {
            Ok(taken) => return Ok(taken),
            Err(error) => error,
        };
        for variant in on_chip {
            match check(variant) {
                Ok(taken) => return Ok(taken),
                Err(later) if has_other_constants(&error) && !has_other_constants(&later) => {
                    error = later
                }
                Err(_) => {}
            }
        }
        Err(error)
    }
}

fn has_other_constants(error: &Error) -> bool {
    let Error::Op(error) = error else {
        return false;
    };
    matches!(error.kind, op::OpErrorKind::UnsupportedOption { .. })
}
