//! An operator's typed Rust interface: `Options`, `Outputs`, `infer`, `call`, `call_into` and `prepare`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::values::{constant, plain, rust_type};
use super::{docs, ident, number, variant};
use crate::model::{Kind, Literal, Param, Spec};

pub(super) fn wrapper(spec: &Spec) -> TokenStream {
    let options = options(spec);
    let outputs = super::outputs::outputs(spec);
    let functions = functions(spec);
    quote!(#options #outputs #functions)
}

fn default(param: &Param, literal: &Literal) -> TokenStream {
    let value = plain(literal);
    let value = match (param.ty.kind, literal) {
        (_, Literal::None) => return value,
        (Kind::Scalar, literal) => {
            let kind = variant(match literal {
                Literal::Int(_) => Kind::Int,
                Literal::Float(_) => Kind::Float,
                _ => Kind::Bool,
            });
            quote!(runtime::Scalar::#kind(#value))
        }
        (Kind::Scalars, literal) => {
            let list = super::values::value_variant(literal);
            quote!(runtime::Scalars::#list)
        }
        _ => value,
    };
    if param.ty.optional {
        quote!(Some(#value))
    } else {
        value
    }
}

fn options(spec: &Spec) -> TokenStream {
    let params: Vec<_> = spec
        .scope
        .params
        .iter()
        .filter(|param| !param.lacked && param.default.is_some())
        .collect();
    let names: Vec<_> = params.iter().map(|param| ident(&param.name)).collect();
    let types = params.iter().map(|param| rust_type(param.ty, &quote!('a)));
    let defaults = params
        .iter()
        .filter_map(|param| Some(default(param, param.default.as_ref()?)));
    let setters = params.iter().map(|param| {
        let name = ident(&param.name);
        let doc = docs::attribute(&docs::param(param));
        let ty = rust_type(param.ty.kind.into(), &quote!('a));
        // An array would not turn into a slice on its way into an `Option`.
        let (ty, field) = match (param.ty.optional, param.ty.kind.element()) {
            (false, _) => (ty, quote!(#name)),
            (true, Some(_)) => (ty, quote!(#name: Some(#name))),
            (true, None) => (quote!(impl Into<Option<#ty>>), quote!(#name: #name.into())),
        };
        quote!(#doc #[inline] pub fn #name(self, #name: #ty) -> Self { Self { #field, ..self } })
    });
    // The lifetime is there even if nothing borrows, so that a later option can.
    let borrows = |param: &&Param| {
        matches!(param.ty.kind, Kind::Tensor | Kind::Str | Kind::Scalars)
            || param.ty.kind.element().is_some()
    };
    let (marker, marked) = match params.iter().any(borrows) {
        true => (quote!(), quote!()),
        false => (
            quote!(_borrows: ::std::marker::PhantomData<&'a Tensor>),
            quote!(_borrows: ::std::marker::PhantomData),
        ),
    };
    quote! {
        /// The arguments that have defaults.
        #[derive(Clone, Copy, Debug)]
        #[must_use]
        pub struct Options<'a> {
            #(#names: #types,)*
            #marker
        }

        impl<'a> Options<'a> {
            /// Every default.
            #[inline]
            pub const fn new() -> Self {
                Self { #(#names: #defaults,)* #marked }
            }

            #(#setters)*
        }

        impl Default for Options<'_> {
            #[inline]
            fn default() -> Self {
                Self::new()
            }
        }
    }
}

fn functions(spec: &Spec) -> TokenStream {
    let required = || {
        spec.scope
            .params
            .iter()
            .filter(|param| param.default.is_none())
    };
    let declare = |param: &Param, writes: bool| {
        let name = ident(&param.name);
        let ty = match param.mutated && writes {
            true if param.is_tensor() => quote!(&mut Tensor),
            true => quote!(&mut [Tensor]),
            false => rust_type(param.ty, &quote!()),
        };
        quote!(#name: #ty)
    };
    let (read, params): (Vec<_>, Vec<_>) = required()
        .map(|param| (declare(param, false), declare(param, true)))
        .unzip();
    let names: Vec<_> = required().map(|param| ident(&param.name)).collect();
    let args = quote!(let args = _arguments(#(#names,)* options););
    let values = spec.scope.params.iter().map(|param| {
        let name = ident(&param.name);
        match &param.default {
            Some(default) if param.lacked => constant(default),
            Some(_) => quote!(options.#name.into()),
            None => quote!(#name.into()),
        }
    });
    let borrowed = required()
        .map(|param| (ident(&param.name), rust_type(param.ty, &quote!('a))))
        .map(|(name, ty)| quote!(#name: #ty));
    let count = number(spec.scope.params.len());

    let has_ints = !spec.int_outputs.is_empty();
    let with_ints = |made: TokenStream| match has_ints {
        true => quote!(let mut outputs = #made?; outputs._set_ints(&args)?; Ok(outputs)),
        false => made,
    };
    let set_ints = has_ints.then(|| quote!(outputs._set_ints(&args)?;));

    let forms = |suffix: &str, notes: &str, is_unsafe: bool| {
        let [call, call_into, prepare] =
            ["call", "call_into", "prepare"].map(|name| format_ident!("{name}{suffix}"));
        let notes = docs::attribute(notes);
        let qualifier = is_unsafe.then(|| quote!(unsafe));
        let trust = match is_unsafe {
            true => quote!(unsafe { Trust::caller() }),
            false => quote!(Trust::NOTHING),
        };
        let made = with_ints(quote!(rt::call(&OPERATOR, device, &args, #trust, Outputs::_named)));
        let call_body = quote!(#args #made);
        let into_body =
            quote!(#args #set_ints OPERATOR.run_into(device, &args, &outputs._slots(), #trust));
        let prepare_body =
            quote!(#args #set_ints OPERATOR.prepare_into(device, &args, &outputs._slots(), #trust));
        let [returns, refused] = match spec.finds_sizes() {
            true => ["done", BOUNDED],
            false => ["queued", ""],
        };
        let summary = format!(
            "Runs the operator on `device`, into new tensors. On an NPU it returns once the work is {returns}."
        );
        let [summary, refused] = [&summary, refused].map(docs::attribute);
        quote! {
            #summary
            #notes
            #[inline]
            pub #qualifier fn #call(device: &Device, #(#params,)* options: &Options<'_>) -> Result<Outputs> { #call_body }

            /// Runs the operator on `device`, into the caller's tensors.
            #refused
            #notes
            #[inline]
            pub #qualifier fn #call_into(device: &Device, #(#params,)* options: &Options<'_>, outputs: &mut Outputs) -> Result<()> { #into_body }

            /// The first phase of an NPU launch, to be submitted later. `None` if there is nothing to launch.
            #refused
            #notes
            #[inline]
            pub #qualifier fn #prepare(
                device: &Device, #(#params,)* options: &Options<'_>, outputs: &mut Outputs
            ) -> Result<Option<runtime::Launch>> { #prepare_body }
        }
    };
    let forms = if spec.imported {
        forms("", IMPORTED, true)
    } else if spec.reads_values() {
        forms("", WAITS, false)
            .into_iter()
            .chain(forms("_unchecked", TRUSTS, true))
            .collect()
    } else {
        forms("", "", false)
    };
    let infer = with_ints(quote!(rt::infer_meta(&OPERATOR, &args, Outputs::_named)));
    quote! {
        /// Checks a call, and gives its outputs as meta tensors. It needs no device.
        #[inline]
        pub fn infer(#(#read,)* options: &Options<'_>) -> Result<Outputs> {
            #args
            #infer
        }

        #forms

        #[inline]
        fn _arguments<'a>(#(#borrowed,)* options: &Options<'a>) -> [Value<'a>; #count] {
            [#(#values),*]
        }
    }
}

const IMPORTED: &str = "\n# Safety\n\nThis spec was imported: nothing checks the arguments, and the C types are inferred. The arguments\n\
    must be valid for the aclnn operator, and its prototype must be the one in the spec.";
const BOUNDED: &str =
    "\nIt refuses a call that writes an output whose size the kernel finds: [`call`] gives those.";
const WAITS: &str = "\nIt checks the values of an index tensor. With one from [`Tensor::read_only`], nothing waits. Any other is\n\
    read back from an NPU, which waits for the stream, and `prepare` refuses it, as it could change before the launch.";
const TRUSTS: &str = "\nIt reads an index tensor back from an NPU only if an output's size cannot be known without it.\n\n\
    # Safety\n\nValues on an NPU must meet the operator's requirements, or its kernel reaches outside its tensors.";
