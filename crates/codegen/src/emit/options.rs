//! `Options`, the builder of an operator's arguments that have defaults.

use proc_macro2::TokenStream;
use quote::quote;

use super::docs;
use super::tokens::ident;
use super::values::{plain, rust_type, value_variant};
use crate::model::{Kind, Literal, Param, Spec};

fn default(param: &Param, literal: &Literal) -> TokenStream {
    let value = plain(literal);
    let value = match (param.ty.kind, literal) {
        (_, Literal::None) => return value,
        (Kind::Scalar, literal) => {
            let number = value_variant(literal);
            quote!(runtime::Scalar::#number)
        }
        (Kind::Scalars, literal) => {
            let list = value_variant(literal);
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

pub(super) fn options(spec: &Spec) -> TokenStream {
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
    let (marker, marked) = if params.iter().any(borrows) {
        (quote!(), quote!())
    } else {
        (
            quote!(_borrows: ::std::marker::PhantomData<&'a Tensor>),
            quote!(_borrows: ::std::marker::PhantomData),
        )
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
