//! The typed view of a call that reference functions and tuned kernels are written against.

use proc_macro2::TokenStream;
use quote::quote;

use super::values::rust_type;
use super::{docs, ident, number, path};
use crate::model::{Kind, Origin, Spec};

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
    for (position, param) in spec
        .scope
        .params
        .iter()
        .enumerate()
        .filter(|(_, param)| !param.lacked && !param.mutated)
    {
        let position = number(position);
        let (ty, value) = match (param.ty.kind, param.ty.optional) {
            (Kind::Tensor, false) if param.strided => (
                quote!(op::Strided<'a>),
                quote!(frame.required_input(#position)?),
            ),
            (Kind::Tensor, true) if param.strided => (
                quote!(Option<op::Strided<'a>>),
                quote!(frame.input(#position)),
            ),
            (Kind::Tensors, _) if param.strided => (
                quote!(Vec<op::Strided<'a>>),
                quote!(frame.inputs(#position)),
            ),
            (Kind::Tensor, false) => (
                quote!(op::Input<'a>),
                quote!(frame.required_input(#position)?),
            ),
            (Kind::Tensor, true) => (
                quote!(Option<op::Input<'a>>),
                quote!(frame.input(#position)),
            ),
            (Kind::Tensors, _) => (quote!(Vec<op::Input<'a>>), quote!(frame.inputs(#position))),
            _ => (
                rust_type(param.ty, &quote!('a)),
                quote!(frame.attribute(#position)?),
            ),
        };
        field(&param.name, docs::param(param), ty, value);
    }
    for (position, output) in spec.outputs.iter().enumerate() {
        let position = number(position);
        let (ty, value) = match &output.origin {
            Origin::InPlace(_) if output.is_list => (
                quote!(Vec<op::Mutated<'a>>),
                quote!(frame.mutated_list(#position)),
            ),
            Origin::New { .. } if output.is_list => (
                quote!(Vec<op::Output<'a>>),
                quote!(frame.output_list(#position)),
            ),
            Origin::InPlace(_) => (quote!(op::Mutated<'a>), quote!(frame.mutated(#position)?)),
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
        };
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
            #[inline]
            pub fn new(mut frame: op::Frame<'a>) -> Result<Self> {
                Ok(Self { #(#values,)* parallel: frame.parallel() })
            }
        }
    }
}

/// The `op::Kernel` that calls a spec's `function`.
pub(super) fn adapter(function: &str) -> TokenStream {
    let function = path(function);
    quote!(|_frame| #function(Call::new(_frame)?))
}
