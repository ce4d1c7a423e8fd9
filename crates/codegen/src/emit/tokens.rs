//! Small pieces of Rust that every emitter needs: names, numbers, paths and optional fields.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// Words that generated code cannot use as a variable or a field.
const RESERVED: &[&str] = &[
    "None", "Some", "Ok", "Err", "OPERATOR", "SYMBOL", "gen", "args", "cx", "outputs", "parallel",
    "new", "device", "options", "then",
];

/// A spec's name as a Rust identifier: a reserved word, such as `self`, gains a `_`.
pub(super) fn ident(name: &str) -> Ident {
    // A name that is already such a form moves on too, so that no two collide.
    match name.trim_end_matches('_') {
        stem if RESERVED.contains(&stem) || syn::parse_str::<Ident>(stem).is_err() => {
            format_ident!("{name}_")
        }
        _ => format_ident!("{name}"),
    }
}

pub(super) fn number(value: usize) -> proc_macro2::Literal {
    proc_macro2::Literal::usize_unsuffixed(value)
}

pub(super) fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}

/// The variant of a library enum that is named like this value of the model.
pub(super) fn variant(value: impl std::fmt::Debug) -> Ident {
    format_ident!("{}", format!("{value:?}"))
}

pub(super) fn path(text: &str) -> syn::Path {
    // A raw name is the same name, and may be a keyword.
    let segments = text.split("::").map(str::trim).map(|name| match name {
        "" | "crate" | "self" | "super" | "Self" => name.to_owned(),
        _ if syn::parse_str::<Ident>(name).is_ok() => name.to_owned(),
        _ => format!("r#{name}"),
    });
    syn::parse_str(&segments.collect::<Vec<_>>().join("::"))
        .expect("paths are checked when the spec is read")
}

/// `name: value,` in a struct, if there is a value.
pub(super) fn field(name: &str, value: Option<impl ToTokens>) -> TokenStream {
    let name = format_ident!("{name}");
    value.map_or_else(TokenStream::new, |value| quote!(#name: #value,))
}

/// The call of a setter, if there is a value.
pub(super) fn set(name: &str, value: Option<impl ToTokens>) -> TokenStream {
    let name = format_ident!("{name}");
    value.map_or_else(TokenStream::new, |value| quote!(.#name(#value)))
}

/// A slice, unless it would be empty.
pub(super) fn list(items: impl IntoIterator<Item = impl ToTokens>) -> Option<TokenStream> {
    let items: Vec<_> = items.into_iter().collect();
    (!items.is_empty()).then(|| quote!(&[#(#items),*]))
}
