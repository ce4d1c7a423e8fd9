//! The calls of functions of one element of each argument.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::tokens::{ident, number, path};
use crate::model::{Kind, Param, Spec};

/// Whether the loop hands it to the function, as a number.
fn is_number(param: &Param) -> bool {
    param.holds_tensors() || matches!(param.ty.kind, Kind::Scalar | Kind::Scalars)
}

/// The other arguments: their names, and the statements that take them from `_frame`.
fn attributes(spec: &Spec) -> (Vec<Ident>, TokenStream) {
    let params = spec.scope.params.iter().enumerate();
    let params = params.filter(|(_, param)| !is_number(param));
    let each = params.map(|(position, param)| {
        let name = ident(&param.name);
        let position = number(position);
        let statement = quote!(let #name = _frame.attribute(#position)?;);
        (name, statement)
    });
    each.unzip()
}

/// `_elementwise`, the `op::Kernel` that calls the reference.
pub(super) fn adapter(spec: &Spec) -> Option<TokenStream> {
    let constants = 0..spec.elementwise.as_ref()?.constants.len();
    let constants: Vec<_> = constants
        .map(|at| format_ident!("_constant_{at}"))
        .collect();
    let function = path(spec.reference.as_ref()?);
    let (_, attributes) = attributes(spec);
    let params = &spec.scope.params;
    let names = params.iter().map(|param| ident(&param.name));
    let numbers = params.iter().filter(|param| is_number(param)).map(|param| {
        let name = ident(&param.name);
        if param.ty.optional {
            quote!(#name)
        } else {
            quote!(Some(#name))
        }
    });
    Some(quote! {
        fn _elementwise(_frame: op::Frame) -> Result<()> {
            #attributes
            let _each = |_numbers: &[Option<op::Number>]| match *_numbers {
                [#(#numbers,)* #(Some(#constants),)*] => #function(#(#names,)* #(#constants,)*).into(),
                _ => unreachable!("a checked call has each argument that is not optional"),
            };
            rt::elementwise(_frame, &_each)
        }
    })
}

/// The `op::Kernel` that calls the tuned function. That is compiled once, whatever the form.
pub(super) fn tuned(spec: &Spec) -> Option<TokenStream> {
    let function = path(spec.elementwise.as_ref()?.cpu.as_ref()?);
    let (names, attributes) = attributes(spec);
    Some(quote!(|_frame| { #attributes #function(rt::Elementwise::new(_frame)? #(, #names)*) }))
}
