//! A spec as the static `op::Operator` that registries hold.

use proc_macro2::TokenStream;
use quote::quote;

use super::values::constant;
use super::{entry, ident, number, optional, platform_list, rules, variant};
use crate::model::{
    Backward, Bound, Chip, Compare, DType, Entry, Form, Literal, Origin, Output, Param, Settings,
    Source, Spec, Step,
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
    let functions = rules::named_functions(spec);
    let (reference, cpu) = (
        function(spec.reference.is_some(), quote!(_reference)),
        function(spec.cpu.is_some(), quote!(_cpu)),
    );
    let (reads_values, takes_f64) = (spec.reads_values(), takes_f64(spec));
    let sizes_read_values = spec.sizes_read_values();
    let int_outputs = number(spec.int_outputs.len());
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
            spec: _SPEC,
            generated: include_str!(#generated_file),
            code: _CODE,
        };

        const _SPEC: &str = include_str!(#spec_file);
        static _MODEL: rt::Model = rt::Model::new(_SPEC, #functions);

        #[allow(clippy::undocumented_unsafe_blocks, reason = "these parts and `OPERATOR` come from one spec")]
        const _CODE: rt::Code = unsafe {
            rt::Code::new(rt::CodeParts {
                generated: || &OPERATOR,
                siblings: || super::ALL,
                model: &_MODEL,
                check: _check,
                reference: #reference,
                cpu: #cpu,
                reads_transposed: true,
                takes_f64: #takes_f64,
                values_read: &[#(#values_read),*],
                sizes_read_values: #sizes_read_values,
                int_outputs: #int_outputs,
            })
        };
    }
}

/// Whether f64 is one of the operator's own dtypes, rather than a stand-in for f32 on the reference.
fn takes_f64(spec: &Spec) -> bool {
    let is_f64 =
        |expr: &crate::model::Expr| matches!(expr.form, Form::Literal(Literal::DType(DType::F64)));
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

/// A struct of type `ty` that is `plain` but for the `fields` that are there.
fn differing(ty: TokenStream, plain: TokenStream, fields: &[Option<TokenStream>]) -> TokenStream {
    let fields: Vec<_> = fields.iter().flatten().collect();
    match fields.is_empty() {
        true => plain,
        false => quote!(#ty { #(#fields,)* ..#plain }),
    }
}

fn flag(name: &str, is_set: bool) -> Option<TokenStream> {
    let name = ident(name);
    is_set.then(|| quote!(#name: true))
}

fn some(name: &str, value: Option<impl quote::ToTokens>) -> Option<TokenStream> {
    let name = ident(name);
    value.map(|value| quote!(#name: Some(#value)))
}

fn param(param: &Param) -> TokenStream {
    let Param {
        name,
        declared,
        doc,
        ..
    } = param;
    let kind = variant(param.ty.kind);
    differing(
        quote!(op::Param),
        quote!(rt::param(#name, #declared, op::Kind::#kind, #doc)),
        &[
            flag("optional", param.ty.optional),
            some("length", param.length.map(number)),
            some("default", param.default.as_ref().map(constant)),
            flag("keyword_only", param.keyword_only),
            flag("mutated", param.mutated),
            flag("lacked", param.lacked),
            flag("symbolic", param.symbolic),
            some("per", param.per.as_ref()),
            flag("transposed", param.transposed),
            flag("strided", param.strided),
        ],
    )
}

fn output(output: &Output) -> TokenStream {
    let Output {
        name,
        declared,
        doc,
        tolerance,
        ..
    } = output;
    let in_place = match output.origin {
        Origin::InPlace(arg) => Some(number(arg)),
        Origin::New { .. } => None,
    };
    let compare = variant(output.compare);
    let unwritten = output.unwritten.iter().map(|unwritten| {
        let (chips, start, step) = (
            chips(&unwritten.chips),
            number(unwritten.start),
            number(unwritten.step),
        );
        quote!(rt::Unwritten { chips: ::std::borrow::Cow::Borrowed(#chips), start: #start, step: #step })
    });
    let repeats = output.repeats.map(|repeats| {
        let (of, axis, by, size) = (
            position(repeats.of),
            position(repeats.axis),
            number(repeats.by),
            position(repeats.size),
        );
        quote!(rt::Repeats { of: #of, axis: #axis, by: #by, size: #size })
    });
    differing(
        quote!(op::OutputSpec),
        quote!(rt::output(#name, #declared, #doc)),
        &[
            some("in_place", in_place),
            flag("conditional", output.mask().is_some()),
            flag("may_be_absent", output.may_be_absent()),
            (output.compare != Compare::Float).then(|| quote!(compare: op::Compare::#compare)),
            some("cpu_tolerance", tolerance.cpu),
            some("hardware_tolerance", tolerance.hardware),
            flag("whole_tensor_floor", tolerance.whole_tensor_floor),
            flag("summed", output.summed),
            flag("is_list", output.is_list),
            flag("added", output.added),
            flag("unreturned", !output.returned),
            flag("partly_written", output.written.is_some()),
            (!output.may_alias.is_empty()).then(|| {
                let args = output.may_alias.iter().copied().map(number);
                quote!(may_alias: &[#(#args),*])
            }),
            (!output.unwritten.is_empty()).then(|| quote!(unwritten: &[#(#unwritten),*])),
            some("per", output.per.as_ref()),
            some("repeats", repeats),
        ],
    )
}

fn entry(index: usize, entry: &Entry) -> TokenStream {
    let Entry {
        name,
        custom_package,
        ..
    } = entry;
    let [header, since, library] =
        [&entry.header, &entry.since, &entry.library].map(|text| optional(text.as_ref()));
    let (on, code) = (chips(&entry.chips()), entry::code(index, entry));
    let params = entry
        .scope
        .params
        .iter()
        .zip(&entry.bindings)
        .map(|(param, binding)| {
            let (name, declared, ctype) = (&param.name, &param.declared, variant(binding.ctype));
            match &binding.value {
                Bound::Output(position, _) => {
                    let (position, strided) = (number(*position), platform_list(&binding.strided));
                    quote!(rt::c_output(#name, #declared, op::CType::#ctype, #position, #strided))
                }
                _ => quote!(rt::c_input(#name, #declared, op::CType::#ctype)),
            }
        });
    quote! {
        op::Entry {
            name: #name, header: #header, since: #since, library: #library, custom_package: #custom_package, chips: #on,
            params: &[#(#params),*], code: #code,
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
            _ => unreachable!("no spec of this version has a {source:?}"),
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
        let base = optional(refusal.base.as_ref().map(settings));
        quote!(op::Refused { set: #set, give: &[#(#give),*], says: #says, base: #base })
    });
    quote! {
        op::Samples { sizes: &[#(#sizes),*], vary: &[#(#vary),*], choices: &[#(#choices),*], refused: &[#(#refused),*], _grows: () }
    }
}
