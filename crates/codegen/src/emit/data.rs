//! A spec as the static `op::Operator` that registries hold.

use proc_macro2::TokenStream;
use quote::quote;

use super::entry::module_name;
use super::expr::constant;
use super::{ident, number, optional, platform_list, variant};
use crate::model::{
    Backward, Bound, Chip, Entry, Form, Literal, Origin, Output, Param, Settings, Source, Spec,
    Step,
};

pub(super) fn operator(spec: &Spec) -> TokenStream {
    let Spec {
        name,
        overload,
        module,
        doc,
        imported,
        ..
    } = spec;
    let id = spec.id();
    let args = spec.scope.params.iter().map(param);
    let outputs = spec.outputs.iter().map(output);
    let entries = spec
        .entries
        .iter()
        .enumerate()
        .map(|(index, each)| entry(index, each));
    let backward = optional(spec.backward.as_ref().map(backward));
    let (derivative, samples) = (optional(spec.derivative.as_ref()), samples(spec));
    let (spec_file, generated_file) = (format!("{module}.yaml"), format!("{module}.rs"));
    let function = |present: bool, name: TokenStream| optional(present.then_some(name));
    let is_idle = function(spec.idle.is_some(), quote!(_is_idle));
    let sample = function(!spec.samples.sizes.is_empty(), quote!(_sample));
    let (reference, cpu) = (
        function(spec.reference.is_some(), quote!(_reference)),
        function(spec.cpu.is_some(), quote!(_cpu)),
    );
    let (reads_values, takes_f64) = (spec.reads_values(), takes_f64(spec));
    let sizes_read_values = spec.sizes_read_values();
    let values_read = spec.values_read().into_iter().map(number);
    quote! {
        /// The operator as data, for a registry.
        pub static OPERATOR: op::Operator = op::Operator {
            id: #id,
            name: #name,
            overload: #overload,
            module: #module,
            doc: #doc,
            imported: #imported,
            reads_values: #reads_values,
            args: &[#(#args),*],
            outputs: &[#(#outputs),*],
            entries: &[#(#entries),*],
            backward: #backward,
            derivative: #derivative,
            samples: #samples,
            spec: include_str!(#spec_file),
            generated: include_str!(#generated_file),
            code: _CODE,
        };

        #[allow(clippy::undocumented_unsafe_blocks, reason = "these parts and `OPERATOR` come from one spec")]
        const _CODE: rt::Code = unsafe {
            rt::Code::new(rt::CodeParts {
                generated: || &OPERATOR,
                check: _check,
                is_idle: #is_idle,
                name_axes: _name_axes,
                sample: #sample,
                reference: #reference,
                cpu: #cpu,
                reads_transposed: true,
                takes_f64: #takes_f64,
                values_read: &[#(#values_read),*],
                sizes_read_values: #sizes_read_values,
            })
        };
    }
}

/// Whether f64 is one of the operator's own dtypes, rather than a stand-in for f32 on the reference.
fn takes_f64(spec: &Spec) -> bool {
    let is_f64 =
        |expr: &crate::model::Expr| matches!(expr.form, Form::Literal(Literal::DType(("f64", _))));
    let listed = spec.scope.steps.iter().any(|step| matches!(step, Step::BindType { choices, .. } if choices.iter().any(|choice| is_f64(&choice.dtype))));
    let mut tensors = spec
        .scope
        .params
        .iter()
        .filter(|param| param.is_tensor() && !param.lacked);
    listed
        || spec.imported
        || tensors.any(|param| {
            param
                .pattern
                .as_ref()
                .is_none_or(|pattern| is_f64(&pattern.dtype))
        })
}

fn chips(chips: &[Chip]) -> TokenStream {
    let chips = chips.iter().map(variant);
    quote!(&[#(Chip::#chips),*])
}

fn position(value: Option<usize>) -> TokenStream {
    optional(value.map(number))
}

fn param(param: &Param) -> TokenStream {
    let Param {
        name,
        declared,
        doc,
        keyword_only,
        mutated,
        lacked,
        symbolic,
        transposed,
        ..
    } = param;
    let (kind, is_optional) = (variant(param.ty.kind), param.ty.optional);
    let (length, default, per) = (
        position(param.length),
        optional(param.default.as_ref().map(constant)),
        optional(param.per.as_ref()),
    );
    quote! {
        op::Param {
            name: #name, declared: #declared, doc: #doc, kind: op::Kind::#kind, optional: #is_optional, length: #length,
            default: #default, keyword_only: #keyword_only, mutated: #mutated, lacked: #lacked, symbolic: #symbolic, per: #per, transposed: #transposed,
        }
    }
}

fn output(output: &Output) -> TokenStream {
    let Output {
        name,
        declared,
        doc,
        summed,
        ..
    } = output;
    let in_place = position(match output.origin {
        Origin::InPlace(arg) => Some(arg),
        Origin::New { .. } => None,
    });
    let (conditional, may_be_absent, compare) = (
        output.mask().is_some(),
        output.may_be_absent(),
        variant(output.compare),
    );
    let (cpu, hardware) = (
        optional(output.tolerance.cpu),
        optional(output.tolerance.hardware),
    );
    let whole_tensor_floor = output.tolerance.whole_tensor_floor;
    let unwritten = output.unwritten.iter().map(|unwritten| {
        let (chips, start, step) = (
            chips(&unwritten.chips),
            number(unwritten.start),
            number(unwritten.step),
        );
        quote!(rt::Unwritten { chips: #chips, start: #start, step: #step })
    });
    let per = optional(output.per.as_ref());
    let repeats = optional(output.repeats.map(|repeats| {
        let (of, axis, by, size) = (
            position(repeats.of),
            position(repeats.axis),
            number(repeats.by),
            position(repeats.size),
        );
        quote!(rt::Repeats { of: #of, axis: #axis, by: #by, size: #size })
    }));
    quote! {
        op::OutputSpec {
            name: #name, declared: #declared, doc: #doc, in_place: #in_place, conditional: #conditional, may_be_absent: #may_be_absent,
            compare: op::Compare::#compare, cpu_tolerance: #cpu, hardware_tolerance: #hardware, whole_tensor_floor: #whole_tensor_floor,
            summed: #summed, unwritten: &[#(#unwritten),*], per: #per, repeats: #repeats,
        }
    }
}

fn entry(index: usize, entry: &Entry) -> TokenStream {
    let Entry {
        name,
        custom_package,
        ..
    } = entry;
    let module = module_name(index, entry);
    let [header, since, library] =
        [&entry.header, &entry.since, &entry.library].map(|text| optional(text.as_ref()));
    let on = chips(&entry.chips());
    let platforms = platform_list(&entry.platforms);
    let refuses_empty = platform_list(&entry.refuses_empty);
    let is_unreliable = |step: &Step| matches!(step, Step::Require(rule) if rule.unreliable);
    let has_unreliable_rules = entry.scope.steps.iter().any(is_unreliable);
    let params = entry.scope.params.iter().zip(&entry.bindings).map(|(param, binding)| {
        let (name, declared, ctype) = (&param.name, &param.declared, variant(binding.ctype));
        let bound = match &binding.value {
            Bound::Arg(position, _) => (quote!(Arg), Some(quote::ToTokens::into_token_stream(number(*position)))),
            Bound::Output(position, _) => (quote!(Output), Some(quote::ToTokens::into_token_stream(number(*position)))),
            Bound::Constant(literal) => (quote!(Constant), Some(constant(literal))),
            Bound::Computed(_) => (quote!(Computed), None),
        };
        let (kind, payload) = (bound.0, bound.1.map(|payload| quote!((#payload))));
        let strided = platform_list(&binding.strided);
        quote!(op::EntryParam { name: #name, declared: #declared, ctype: op::CType::#ctype, bound: rt::Bound::#kind #payload, strided: #strided })
    });
    let applies = optional((!entry.when.is_empty()).then(|| quote!(#module::_applies)));
    quote! {
        op::Entry {
            name: #name, header: #header, since: #since, library: #library, custom_package: #custom_package, chips: #on,
            params: &[#(#params),*],
            code: rt::EntryCode {
                symbol: &#module::SYMBOL, applies: #applies, lower: #module::_lower, check: #module::_check,
                phase_one: #module::_phase_one, platforms: #platforms, refuses_empty: #refuses_empty,
                has_unreliable_rules: #has_unreliable_rules,
            },
        }
    }
}

fn backward(backward: &Backward) -> TokenStream {
    let module = ident(&backward.module);
    let saving = backward
        .saving
        .iter()
        .map(|(position, value)| (number(*position), constant(value)))
        .map(|(position, value)| quote!((#position, #value)));
    let sources = backward.sources.iter().map(|source| {
        let (kind, position) = match source {
            Source::Arg(position) => (quote!(Arg), number(*position)),
            Source::Output(position) => (quote!(Output), number(*position)),
            Source::Gradient(position) => (quote!(Gradient), number(*position)),
        };
        quote!(op::Source::#kind(#position))
    });
    let gradients = backward
        .gradients
        .iter()
        .map(|(arg, output)| (number(*arg), number(*output)))
        .map(|(arg, output)| quote!((#arg, #output)));
    quote! {
        op::Backward {
            op: &super::#module::OPERATOR, saving: &[#(#saving),*], sources: &[#(#sources),*], gradients: &[#(#gradients),*], _grows: (),
        }
    }
}

fn settings(settings: &Settings) -> TokenStream {
    let settings = settings
        .iter()
        .map(|(name, value)| (name, constant(value)))
        .map(|(name, value)| quote!((#name, #value)));
    quote!(&[#(#settings),*])
}

fn samples(spec: &Spec) -> TokenStream {
    let sizes = spec.samples.sizes.iter().map(settings);
    let vary = spec.samples.vary.iter().map(|(position, values)| {
        let (position, values) = (number(*position), values.iter().map(constant));
        quote!((#position, &[#(#values),*]))
    });
    let types = spec.scope.steps.iter().filter_map(|step| match step {
        Step::BindType { name, choices, .. } => Some((name, choices.len())),
        _ => None,
    });
    let shapes = spec
        .scope
        .params
        .iter()
        .filter_map(|param| Some((&param.name, param.pattern.as_ref()?.shapes.len())));
    let choices = types
        .chain(shapes)
        .filter(|(_, count)| *count > 1)
        .map(|(name, count)| (name, number(count)))
        .map(|(name, count)| quote!((#name, #count)));
    let refused = spec.samples.refused.iter().map(|refusal| {
        let (set, give, says) = (
            settings(&refusal.set),
            refusal.give.iter().copied().map(number),
            &refusal.says,
        );
        quote!(op::Refused { set: #set, give: &[#(#give),*], says: #says, _grows: () })
    });
    quote! {
        op::Samples { sizes: &[#(#sizes),*], vary: &[#(#vary),*], choices: &[#(#choices),*], refused: &[#(#refused),*], _grows: () }
    }
}
