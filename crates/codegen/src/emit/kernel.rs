//! The typed view of a call that reference functions and tuned kernels are written against.

use proc_macro2::TokenStream;
use quote::quote;

use super::docs;
use super::tokens::{ident, number, path};
use super::values::rust_type;
use crate::model::{Kind, Origin, Output, Param, Spec};

pub(super) fn call(spec: &Spec) -> TokenStream {
    if (spec.reference.is_none() || spec.elementwise.is_some()) && spec.cpu.is_none() {
        return quote!();
    }
    let mut fields = Vec::new();
    let mut values = Vec::new();
    let mut field = |name: &str, doc: String, ty: TokenStream, value: TokenStream| {
        let name = ident(name);
        let doc = docs::attribute(&doc);
        fields.push(quote!(#doc pub #name: #ty));
        values.push(quote!(#name: #value));
    };
    for (position, param) in spec.scope.params.iter().enumerate() {
        if !param.lacked && !param.mutated {
            let (ty, value) = argument(param, position);
            field(&param.name, docs::param(param), ty, value);
        }
    }
    for (position, output) in spec.outputs.iter().enumerate() {
        let (ty, value) = result(output, position);
        field(&output.name, docs::output(output), ty, value);
    }
    quote! {
        /// A checked call on the host, as a kernel sees it. An output that is switched off is `None`.
        #[non_exhaustive]
        pub struct Call<'a> {
            #(#fields,)*
            /// The threads to use.
            pub parallel: &'a dyn ::ascend_ops::Parallel,
        }

        impl<'a> Call<'a> {
            /// Names the parts of a frame of this operator.
            ///
            /// # Errors
            ///
            /// If the frame is another operator's, and lacks a part or has one of another type.
            #[inline]
            pub fn new(mut frame: op::Frame<'a>) -> Result<Self> {
                Ok(Self { #(#values,)* parallel: frame.parallel() })
            }
        }
    }
}

/// The type of an argument's field, and the code that takes it from `frame`.
fn argument(param: &Param, position: usize) -> (TokenStream, TokenStream) {
    let position = number(position);
    let tensor = if param.strided {
        quote!(op::Strided<'a>)
    } else {
        quote!(op::Input<'a>)
    };
    match param.ty.kind {
        Kind::Tensor if param.ty.optional => {
            (quote!(Option<#tensor>), quote!(frame.input(#position)))
        }
        Kind::Tensor => (tensor, quote!(frame.required_input(#position)?)),
        Kind::Tensors => (quote!(Vec<#tensor>), quote!(frame.inputs(#position))),
        _ => (
            rust_type(param.ty, &quote!('a)),
            quote!(frame.attribute(#position)?),
        ),
    }
}

/// Likewise for an output.
fn result(output: &Output, position: usize) -> (TokenStream, TokenStream) {
    let position = number(position);
    match &output.origin {
        Origin::InPlace(_) if output.is_list => (
            quote!(Vec<op::Mutated<'a>>),
            quote!(frame.mutated_list(#position)),
        ),
        Origin::InPlace(_) => (quote!(op::Mutated<'a>), quote!(frame.mutated(#position)?)),
        Origin::New { .. } if output.is_list => (
            quote!(Vec<op::Output<'a>>),
            quote!(frame.output_list(#position)),
        ),
        Origin::New { mask: None, .. } if output.bounded.is_some() => (
            quote!(op::Bounded<'a>),
            quote!(frame.required_bounded(#position)?),
        ),
        Origin::New { .. } if output.bounded.is_some() => (
            quote!(Option<op::Bounded<'a>>),
            quote!(frame.bounded(#position)),
        ),
        Origin::New { mask: None, .. } => (
            quote!(op::Output<'a>),
            quote!(frame.required_output(#position)?),
        ),
        Origin::New { .. } => (
            quote!(Option<op::Output<'a>>),
            quote!(frame.output(#position)),
        ),
    }
}

/// The `op::Kernel` that calls a spec's `function`.
pub(super) fn adapter(function: &str) -> TokenStream {
    let function = path(function);
    quote!(|_frame| #function(Call::new(_frame)?))
}
