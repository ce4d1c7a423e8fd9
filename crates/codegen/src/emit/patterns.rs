//! The statements that match an argument against its pattern.
//!
//! A plain pattern, which most are, gets code that never allocates.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::expr::{counter, operand, parts, rust};
use super::{ident, number, optional};
use crate::model::{Item, Kind, Param, Pattern, Rank, Scope, ShapePattern, TypeChoice};

/// The argument as a slice of tensors, which is empty if it is absent.
pub(super) fn tensors(param: &Param) -> TokenStream {
    let name = ident(&param.name);
    quote!(rt::Val::from(#name).each())
}

fn if_given(param: &Param, body: TokenStream) -> TokenStream {
    let name = ident(&param.name);
    if param.ty.optional {
        quote!(if let Some(#name) = #name { #body })
    } else {
        body
    }
}

fn pattern_of(param: &Param) -> &Pattern {
    param.pattern.as_ref().expect("only a pattern gives a step")
}

pub(super) fn bind_type(param: &Param, name: &str, choices: &[TypeChoice]) -> TokenStream {
    let (name, tensor, text) = (ident(name), ident(&param.name), &param.name);
    let dtypes: Vec<_> = choices.iter().map(|choice| rust(&choice.dtype)).collect();
    if param.is_tensor() && !param.ty.optional {
        return quote!(let #name = rt::dtype_among(cx, #tensor, &[#(#dtypes),*], #text)?;);
    }
    let (tensors, first) = (tensors(param), &dtypes[0]);
    quote!(let #name = rt::shared_dtype(cx, #tensors, &[#(#dtypes),*], #first, #text)?;)
}

pub(super) fn check_type(param: &Param) -> TokenStream {
    let (tensor, text, dtype) = (
        ident(&param.name),
        &param.name,
        rust(&pattern_of(param).dtype),
    );
    let check = quote!(rt::dtype_among(cx, #tensor, &[#dtype], #text)?;);
    match param.is_tensor() {
        true => if_given(param, check),
        false => if_given(param, quote!(for #tensor in #tensor { #check })),
    }
}

fn span(item: &Item) -> TokenStream {
    match &item.rank {
        _ if !item.group => quote!(rt::Span::One),
        _ if item.binds.is_none() => {
            let list = operand(&item.size);
            quote!(rt::Span::Exactly(rt::len(&#list)?))
        }
        Rank::Exactly(rank) => {
            let rank = rust(rank);
            quote!(rt::Span::Exactly(#rank))
        }
        Rank::Between(least, most) => {
            let (least, most) = (number(*least), number(*most));
            quote!(rt::Span::Between(#least, #most))
        }
        Rank::Any => quote!(rt::Span::Between(0, ::ascend_ops::MAX_RANK)),
    }
}

/// A loop that sets `_subject` to each tensor of the argument at `position`.
fn for_each_tensor(scope: &Scope, position: usize, body: TokenStream) -> TokenStream {
    let param = &scope.params[position];
    let name = pattern_of(param).counter();
    let variable = name.map_or_else(|| format_ident!("_"), counter);
    let (tensors, text, name, position) = (
        tensors(param),
        &param.name,
        optional(name),
        number(position),
    );
    quote! {
        for (#variable, _subject) in rt::subjects(#tensors, #text, OPERATOR.args[#position].declared, #name) { #body }
    }
}

/// For each shape whose guard holds, its text and what `make` gives.
fn where_guards_hold(
    pattern: &Pattern,
    make: impl Fn(&ShapePattern) -> TokenStream,
) -> TokenStream {
    let shapes = pattern.shapes.iter().map(|shape| {
        let (text, made) = (&shape.text, make(shape));
        match shape.guard.as_ref().map(rust) {
            Some(guard) => quote!(if #guard { Some((#text, #made)) } else { None }),
            None => quote!(Some((#text, #made))),
        }
    });
    quote!(&[#(#shapes),*])
}

pub(super) fn bind_dims(scope: &Scope, position: usize, dims: &[(String, Kind)]) -> TokenStream {
    let param = &scope.params[position];
    let pattern = pattern_of(param);
    if pattern.is_plain() {
        return bind_plain_dims(param, &pattern.shapes[0], dims);
    }
    let candidates = where_guards_hold(pattern, |shape| {
        let items = shape.items.iter().map(|item| {
            let (span, binds) = (span(item), optional(item.binds.map(number)));
            quote!((#span, #binds))
        });
        quote!(vec![#(#items),*])
    });
    let bind = for_each_tensor(scope, position, quote!(_dims.bind(_subject, #candidates)?;));
    let names = dims.iter().enumerate().map(|(slot, (name, kind))| {
        let (slot, name) = (number(slot), ident(name));
        match kind {
            Kind::Int => quote!(let #name = _dims.size(#slot);),
            Kind::Ints => quote!(let #name = _dims.group(#slot);),
            Kind::Sizes => quote!(let #name = _dims.sizes(#slot);),
            _ => quote!(let #name = _dims.groups(#slot);),
        }
    });
    let count = number(dims.len());
    quote! {
        let mut _dims = rt::Dimensions::new(#count);
        #bind
        #(#names)*
    }
}

fn bind_plain_dims(param: &Param, shape: &ShapePattern, dims: &[(String, Kind)]) -> TokenStream {
    let (tensor, text, pattern) = (ident(&param.name), &param.name, &shape.text);
    let spans = shape.items.iter().map(span);
    let slots = shape.items.iter().map(|item| match item.binds {
        Some(slot) => ident(&dims[slot].0),
        None => format_ident!("_"),
    });
    let sizes = dims.iter().filter(|(_, kind)| *kind == Kind::Int);
    let sizes = sizes.map(|(name, _)| ident(name));
    let tensor = if param.ty.optional {
        quote!(#tensor)
    } else {
        quote!(Some(#tensor))
    };
    quote! {
        let [#(#slots),*] = rt::split(#tensor, [#(#spans),*], #text, #pattern)?;
        #(let #sizes = #sizes.size();)*
    }
}

pub(super) fn check_shape(scope: &Scope, position: usize) -> TokenStream {
    let param = &scope.params[position];
    let (tensor, text, pattern) = (ident(&param.name), &param.name, pattern_of(param));
    if pattern.is_plain() {
        let written = ShapePattern::either(&pattern.shapes);
        let choices = pattern.shapes.iter().map(|shape| parts(&shape.items));
        return if_given(
            param,
            quote!(rt::shape_among(#tensor, &[#(#choices),*], #text, #written)?;),
        );
    }
    let length = pattern.each.as_ref().map(|each| {
        let count = rust(&each.count);
        if_given(
            param,
            quote!(rt::expect_length(#tensor.len(), #count, #text)?;),
        )
    });
    let shapes = where_guards_hold(pattern, |shape| {
        let parts = parts(&shape.items);
        quote!(rt::concat(#parts))
    });
    let check = for_each_tensor(scope, position, quote!(_subject.expect_among(#shapes)?;));
    quote!(#length #check)
}
