//! The typed view of a call that a spec's `composed` function is written against.

use proc_macro2::TokenStream;
use quote::quote;

use super::docs;
use super::tokens::{ident, number, path};
use super::values::rust_type;
use crate::model::Spec;

pub(super) fn call(spec: &Spec) -> TokenStream {
    if spec.composed.is_none() {
        return quote!();
    }
    let mut fields = Vec::new();
    let mut values = Vec::new();
    for (position, param) in spec.scope.params.iter().enumerate() {
        if param.lacked || param.mutated {
            continue;
        }
        let position = number(position);
        let name = ident(&param.name);
        let doc = docs::attribute(&docs::param(param));
        let ty = rust_type(param.ty, &quote!('a));
        fields.push(quote!(#doc pub #name: #ty));
        values.push(quote!(#name: rt::composed_argument(&OPERATOR, args, #position)?));
    }
    for (position, output) in spec.outputs.iter().enumerate() {
        let position = number(position);
        let name = ident(&output.name);
        let doc = docs::attribute(&docs::output(output));
        let ty = match (output.is_list, output.mask()) {
            (true, _) => quote!(Vec<Tensor>),
            (false, Some(_)) => quote!(Option<Tensor>),
            (false, None) => quote!(Tensor),
        };
        fields.push(quote!(#doc pub #name: #ty));
        values.push(quote!(#name: outputs[#position].take()));
    }
    quote! {
        /// A checked call on an NPU, to be made of other operators. An output that is switched off is `None`.
        #[non_exhaustive]
        pub struct Composed<'a> {
            #(#fields,)*
            /// Where its parts run.
            pub device: &'a Device,
        }

        impl<'a> Composed<'a> {
            fn _new(device: &'a Device, args: &[Value<'a>], outputs: &mut [op::Owned]) -> Result<Self> {
                Ok(Self { #(#values,)* device })
            }
        }
    }
}

/// The `rt::Compose` that calls a spec's `function`.
pub(super) fn adapter(function: &str) -> TokenStream {
    let function = path(function);
    quote!(|_device, _args, _outputs| #function(Composed::_new(_device, _args, _outputs)?))
}
