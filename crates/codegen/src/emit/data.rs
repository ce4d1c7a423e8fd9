//! A spec as the static `op::Operator` that registries hold.
//!
//! Each descriptor starts from one of the library's defaults, and states only where it differs.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::tokens::{field, ident, list, number, optional, set, variant};
use super::values::constant;
use super::{Module, composed, elementwise, entry, kernel, rules, samples};
use crate::model::{
    ANY_CHIP, Backward, Bound, CType, Chip, Compare, Literal, Origin, Output, Param, Source, Spec,
};

fn flag(name: &str, is_set: bool) -> TokenStream {
    set(name, is_set.then(TokenStream::new))
}

fn some(value: Option<impl ToTokens>) -> Option<TokenStream> {
    value.map(|value| quote!(Some(#value)))
}

fn text(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

pub(super) fn operator(spec: &Spec, parent: Module) -> TokenStream {
    let group = spec.folder().filter(|_| parent == Module::Aten);
    let Spec { name, module, .. } = spec;
    let entries = (0..spec.entries.len()).map(|index| entry(spec, index));
    let samples = samples::samples(spec);
    let spec_file = format!("{module}.yaml");
    let generated_file = format!("{module}.rs");
    let fields = [
        field("id", text(&spec.overload).map(|_| spec.id())),
        field("overload", text(&spec.overload)),
        field("module", (module != name).then_some(module)),
        field("doc", text(&spec.doc)),
        field("imported", spec.imported.then_some(true)),
        field("reads_values", spec.reads_values().then_some(true)),
        field("args", list(spec.scope.params.iter().map(param))),
        field("outputs", list(spec.outputs.iter().map(output))),
        field("entries", list(entries)),
        field("backward", some(spec.backward.as_ref().map(backward))),
        field("derivative", some(spec.derivative.as_ref())),
        field("samples", samples.is_some().then(|| quote!(_SAMPLES))),
        // There are hundreds of core operators, and their code would be in every program as text.
        field(
            "generated",
            group
                .is_none()
                .then(|| quote!(include_str!(#generated_file))),
        ),
    ];
    let functions = rules::named_functions(spec);
    let parts = parts(spec, group);
    quote! {
        /// The operator as data, for a registry.
        pub static OPERATOR: op::Operator = op::Operator {
            #(#fields)*
            ..rt::operator(#name, unsafe { rt::Code::new(_PARTS) })
        };

        #samples
        static _MODEL: rt::Model = rt::Model::new(include_str!(#spec_file), #functions);
        const _PARTS: rt::CodeParts = #parts;
    }
}

fn parts(spec: &Spec, group: Option<&str>) -> TokenStream {
    let reference = match spec.elementwise {
        Some(_) => Some(quote!(_elementwise)),
        None => spec.reference.as_deref().map(kernel::adapter),
    };
    let cpu = spec
        .cpu
        .as_deref()
        .map(kernel::adapter)
        .or_else(|| elementwise::tuned(spec));
    let values_read = spec.values_read();
    let ints = spec.int_outputs.len();
    let fields = [
        field("group", some(group)),
        field("reference", some(reference)),
        field("cpu", some(cpu)),
        field(
            "composed",
            some(spec.composed.as_deref().map(composed::adapter)),
        ),
        field("takes_f64", spec.takes_f64().then_some(true)),
        field("values_read", list(values_read.into_iter().map(number))),
        field(
            "sizes_read_values",
            spec.sizes_read_values().then_some(true),
        ),
        field("finds_sizes", spec.finds_sizes().then_some(true)),
        field("int_outputs", (ints > 0).then(|| number(ints))),
    ];
    quote!(rt::CodeParts { #(#fields)* ..rt::parts(|| &OPERATOR, || super::ALL, &_MODEL, _check) })
}

fn chips(chips: &[Chip]) -> TokenStream {
    let chips = chips.iter().map(variant);
    quote!(&[#(Chip::#chips),*])
}

fn position(value: Option<usize>) -> TokenStream {
    optional(value.map(number))
}

fn param(param: &Param) -> TokenStream {
    let name = &param.name;
    let declared = &param.declared;
    let kind = variant(param.ty.kind);
    let is_option = param.keyword_only && param.default == Some(Literal::None);
    let start = if is_option {
        quote!(option)
    } else if param.keyword_only {
        quote!(keyword)
    } else {
        quote!(param)
    };
    let default = param.default.as_ref().filter(|_| !is_option);
    let details = [
        flag("optional", param.ty.optional && !is_option),
        set("default", default.map(constant)),
        set("length", param.length.map(number)),
        flag("mutated", param.mutated),
        flag("lacked", param.lacked),
        flag("symbolic", param.symbolic),
        set("per", param.per.as_ref()),
        flag("transposed", param.transposed),
        flag("strided", param.strided),
        set("doc", text(&param.doc)),
    ];
    quote!(rt::#start(#name, #declared, Kind::#kind) #(#details)*)
}

fn output(output: &Output) -> TokenStream {
    let name = &output.name;
    let declared = &output.declared;
    let tolerance = output.tolerance;
    let in_place = match output.origin {
        Origin::InPlace(arg) => Some(number(arg)),
        Origin::New { .. } => None,
    };
    let compare = (output.compare != Compare::Float).then(|| variant(output.compare));
    let unwritten = output.unwritten.iter().map(|unwritten| {
        let chips = chips(&unwritten.chips);
        let start = number(unwritten.start);
        let step = number(unwritten.step);
        quote!(rt::unwritten(#chips, #start, #step))
    });
    let repeats = output.repeats.map(|repeats| {
        let of = position(repeats.of);
        let axis = position(repeats.axis);
        let by = number(repeats.by);
        let size = position(repeats.size);
        quote!(rt::Repeats { of: #of, axis: #axis, by: #by, size: #size })
    });
    let details = [
        set("in_place", in_place),
        flag("conditional", output.mask().is_some()),
        flag("may_be_absent", output.may_be_absent()),
        set("compare", compare.map(|compare| quote!(Compare::#compare))),
        set("cpu_tolerance", tolerance.cpu),
        set("hardware_tolerance", tolerance.hardware),
        flag("whole_tensor_floor", tolerance.whole_tensor_floor),
        flag("summed", output.summed),
        flag("is_list", output.is_list),
        flag("added", output.added),
        flag("unreturned", !output.returned),
        set("bounded", output.bounded.map(number)),
        flag("partly_written", output.written.is_some()),
        set(
            "may_alias",
            list(output.may_alias.iter().copied().map(number)),
        ),
        set("per", output.per.as_ref()),
        set("repeats", repeats),
        set("doc", text(&output.doc)),
    ];
    let output = quote!(rt::output(#name, #declared) #(#details)*);
    match list(unwritten) {
        // As an argument of a setter, the slice would not live long enough.
        Some(unwritten) => quote!(op::OutputSpec { unwritten: #unwritten, ..#output }),
        None => output,
    }
}

fn entry(spec: &Spec, index: usize) -> TokenStream {
    let entry = &spec.entries[index];
    let params = entry.scope.params.iter().zip(&entry.bindings);
    let params = params.map(|(param, binding)| {
        let name = &param.name;
        let declared = &param.declared;
        let ctype = variant(binding.ctype);
        let output = match binding.value {
            Bound::Output(position, _) => set("output", Some(number(position))),
            _ => quote!(),
        };
        match binding.ctype {
            CType::Tensor => quote!(rt::c_tensor(#name, #declared) #output),
            _ => quote!(rt::c_param(#name, #declared, CType::#ctype) #output),
        }
    });
    let on = entry.chips();
    let fields = [
        field("header", some(entry.header.as_ref())),
        field("since", some(entry.since.as_ref())),
        field("library", some(entry.library.as_ref())),
        field("custom_package", entry.custom_package.then_some(true)),
        field("chips", (on != ANY_CHIP).then(|| chips(&on))),
        field("params", list(params)),
    ];
    let (symbol, phase_one) = entry::item_names(spec, index);
    let index = number(index);
    quote!(op::Entry { #(#fields)* ..rt::entry::<#phase_one>(&#symbol, &_MODEL, #index) })
}

fn backward(backward: &Backward) -> TokenStream {
    let module = ident(&backward.module);
    let saving = backward.saving.iter().map(|(position, value)| {
        let position = number(*position);
        let value = constant(value);
        quote!((#position, #value))
    });
    let sources = backward.sources.iter().map(|source| {
        let (kind, position) = match source {
            Source::Arg(position) => (quote!(Arg), number(*position)),
            Source::Output(position) => (quote!(Output), number(*position)),
            Source::Gradient(position) => (quote!(Gradient), number(*position)),
            Source::Default(position) => (quote!(Default), number(*position)),
            _ => unreachable!("no spec of this version has a {source:?}"),
        };
        quote!(op::Source::#kind(#position))
    });
    let gradients = backward.gradients.iter().map(|&(arg, output)| {
        let arg = number(arg);
        let output = number(output);
        quote!((#arg, #output))
    });
    quote! {
        op::Backward {
            op: &super::#module::OPERATOR,
            saving: &[#(#saving),*],
            sources: &[#(#sources),*],
            gradients: &[#(#gradients),*],
            _grows: (),
        }
    }
}
