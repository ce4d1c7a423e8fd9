//! The language's types and constants as Rust.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::model::{Kind, Literal, Type};

/// The Rust type of a value in a signature. `lifetime` is empty or a lifetime.
pub(super) fn rust_type(ty: Type, lifetime: &TokenStream) -> TokenStream {
    let inner = match ty.kind {
        Kind::Tensor => quote!(&#lifetime Tensor),
        Kind::Tensors => quote!(&#lifetime [Tensor]),
        Kind::Int => quote!(i64),
        Kind::Float => quote!(f64),
        Kind::Bool => quote!(bool),
        Kind::Scalar => quote!(runtime::Scalar),
        Kind::Scalars if lifetime.is_empty() => quote!(runtime::Scalars<'_>),
        Kind::Scalars => quote!(runtime::Scalars<#lifetime>),
        Kind::Str => quote!(&#lifetime str),
        Kind::DType => quote!(DType),
        Kind::Ints => quote!(&#lifetime [i64]),
        Kind::Floats => quote!(&#lifetime [f64]),
        Kind::Bools => quote!(&#lifetime [bool]),
        _ => unreachable!("no parameter has the type {ty}"),
    };
    if ty.optional {
        quote!(Option<#inner>)
    } else {
        inner
    }
}

/// A constant as its plain Rust value.
pub(super) fn plain(literal: &Literal) -> TokenStream {
    let int = |value: &i64| proc_macro2::Literal::i64_unsuffixed(*value);
    let float = |value: &f64| proc_macro2::Literal::f64_unsuffixed(*value);
    match literal {
        Literal::None => quote!(None),
        Literal::Int(value) => quote::ToTokens::into_token_stream(int(value)),
        Literal::Float(value) => quote::ToTokens::into_token_stream(float(value)),
        Literal::Bool(value) => quote!(#value),
        Literal::Str(value) => quote!(#value),
        Literal::DType(dtype) => {
            let variant = format_ident!("{}", dtype.variant());
            quote!(DType::#variant)
        }
        Literal::Ints(values) => {
            let values = values.iter().map(int);
            quote!(&[#(#values),*])
        }
        Literal::Floats(values) => {
            let values = values.iter().map(float);
            quote!(&[#(#values),*])
        }
        Literal::Bools(values) => quote!(&[#(#values),*]),
    }
}

/// A constant as a `Value`.
pub(super) fn constant(literal: &Literal) -> TokenStream {
    let variant = value_variant(literal);
    quote!(Value::#variant)
}

/// Likewise, where its variant is imported.
pub(super) fn value_variant(literal: &Literal) -> TokenStream {
    let value = plain(literal);
    match literal {
        Literal::None => value,
        Literal::Int(_) => quote!(Int(#value)),
        Literal::Float(_) => quote!(Float(#value)),
        Literal::Bool(_) => quote!(Bool(#value)),
        Literal::Str(_) => quote!(Str(#value)),
        Literal::DType(_) => quote!(DType(#value)),
        Literal::Ints(_) => quote!(Ints(#value)),
        Literal::Floats(_) => quote!(Floats(#value)),
        Literal::Bools(_) => quote!(Bools(#value)),
    }
}
