//! The call of a reference that is a function of one element of each argument.

use proc_macro2::TokenStream;
use quote::quote;

use super::{ident, number, path};
use crate::model::{Kind, Spec};

pub(super) fn adapter(spec: &Spec) -> Option<TokenStream> {
    let function = spec.elementwise.as_ref().and(spec.reference.as_ref())?;
    let mut attributes = Vec::new();
    let mut numbers = Vec::new();
    let mut names = Vec::new();
    for (position, param) in spec.scope.params.iter().enumerate() {
        let position = number(position);
        let name = ident(&param.name);
        if !param.holds_tensors() && param.ty.kind != Kind::Scalar {
            attributes.push(quote!(let #name = _frame.attribute(#position)?;));
            numbers.push(quote!(_));
        } else if param.ty.optional {
            numbers.push(quote!(#name));
        } else {
            numbers.push(quote!(Some(#name)));
        }
        names.push(name);
    }
    let function = path(function);
    Some(quote! {
        fn _elementwise(_frame: op::Frame) -> Result<()> {
            #(#attributes)*
            let _each = |_numbers: &[Option<op::Number>]| match *_numbers {
                [#(#numbers),*] => #function(#(#names),*).into(),
                _ => unreachable!("a checked call has each argument that is not optional"),
            };
            rt::elementwise(_frame, &_each)
        }
    })
}
