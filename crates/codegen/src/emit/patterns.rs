//! The statements that match an argument against its pattern.
//!
//! A plain pattern, which most are, gets code that never allocates.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::expr::{counter, is_trivial, parts, rust, variable};
use super::tokens::{number, optional};
use crate::model::{Expr, Item, Kind, Param, Pattern, Rank, Scope, ShapePattern, Step, TypeChoice};

fn pattern_of(param: &Param) -> &Pattern {
    param.pattern.as_ref().expect("only a pattern gives a step")
}

/// Whether `exprs` may be evaluated even where the argument has no tensor. They could fail there.
fn can_evaluate<'a>(param: &Param, exprs: impl IntoIterator<Item = &'a Expr>) -> bool {
    (param.is_tensor() && !param.ty.optional) || exprs.into_iter().all(is_trivial)
}

/// A `check` that evaluates `exprs`, and passes if the argument has no tensor.
fn if_given<'a>(
    param: &Param,
    exprs: impl IntoIterator<Item = &'a Expr>,
    check: TokenStream,
) -> TokenStream {
    let name = variable(&param.name);
    if can_evaluate(param, exprs) {
        check
    } else if param.is_tensor() {
        quote!(if #name.is_some() { #check })
    } else {
        quote!(if !#name.each().is_empty() { #check })
    }
}

pub(super) fn bind_type(param: &Param, name: &str, choices: &[TypeChoice]) -> TokenStream {
    let name = variable(name);
    let tensors = variable(&param.name);
    let text = &param.name;
    let dtypes = choices.iter().map(|choice| rust(&choice.dtype));
    let bind = if param.mixed {
        quote!(bind_mixed_dtype)
    } else {
        quote!(bind_dtype)
    };
    quote!(let #name = rt::#bind(cx, #tensors, &[#(#dtypes),*], #text)?;)
}

pub(super) fn check_type(param: &Param) -> TokenStream {
    let tensors = variable(&param.name);
    let text = &param.name;
    let dtype = &pattern_of(param).dtype;
    let code = rust(dtype);
    let check = quote!(rt::expect_dtype(cx, #tensors, #code, #text)?;);
    if_given(param, [dtype], check)
}

/// Both checks as one, if the argument has one plain shape.
pub(super) fn check_type_and_shape(param: &Param) -> Option<TokenStream> {
    let tensor = variable(&param.name);
    let text = &param.name;
    let pattern = pattern_of(param);
    let [shape] = &pattern.shapes[..] else {
        return None;
    };
    let dtype = rust(&pattern.dtype);
    let parts = parts(&shape.items);
    let written = &shape.text;
    // A size that cannot be computed must not get ahead of a wrong dtype.
    let is_safe = pattern.shape_exprs().all(is_trivial) && can_evaluate(param, [&pattern.dtype]);
    (pattern.is_plain() && is_safe)
        .then(|| quote!(rt::expect(cx, #tensor, #dtype, #parts, #text, #written)?;))
}

fn span(item: &Item) -> TokenStream {
    match &item.rank {
        _ if !item.group => quote!(One),
        _ if item.binds.is_none() => {
            let list = rust(&item.size);
            quote!(Exactly(rt::len(#list)?))
        }
        Rank::Exactly(rank) => {
            let rank = rust(rank);
            quote!(Exactly(#rank))
        }
        Rank::Between(least, most) => {
            let least = number(*least);
            let most = number(*most);
            quote!(Between(#least, #most))
        }
        Rank::Any => quote!(Any),
    }
}

/// A loop that has `offer` try `_tensor`, each of the argument's in turn, with each shape whose
/// guard holds. One must fit.
fn match_each_tensor(
    scope: &Scope,
    position: usize,
    offer: impl Fn(&ShapePattern) -> TokenStream,
) -> TokenStream {
    let param = &scope.params[position];
    let pattern = pattern_of(param);
    let offers = pattern.shapes.iter().map(|shape| {
        let offer = offer(shape);
        match shape.guard.as_ref().map(rust) {
            Some(guard) => quote!(if #guard { #offer }),
            None => offer,
        }
    });
    let index = pattern
        .counter()
        .map_or_else(|| format_ident!("_"), counter);
    let tensors = variable(&param.name);
    let position = number(position);
    let name = optional(pattern.counter());
    quote! {
        for (#index, mut _tensor) in rt::each_of(#tensors, &OPERATOR.args[#position], #name) {
            #(#offers)*
            _tensor.expect_fit()?;
        }
    }
}

pub(super) fn bind_dims(scope: &Scope, position: usize, dims: &[(String, Kind)]) -> TokenStream {
    let param = &scope.params[position];
    let pattern = pattern_of(param);
    if pattern.is_plain() {
        return bind_plain_dims(param, &pattern.shapes[0], dims);
    }
    let bind = match_each_tensor(scope, position, |shape| {
        let items = shape.items.iter().map(|item| {
            let span = span(item);
            let binds = optional(item.binds.map(number));
            quote!((#span, #binds))
        });
        let text = &shape.text;
        quote!(_tensor.try_bind(#text, &[#(#items),*], &mut _dims);)
    });
    let names = dims.iter().enumerate().map(|(slot, (name, kind))| {
        let slot = number(slot);
        let name = variable(name);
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
    let tensor = variable(&param.name);
    let text = &param.name;
    let pattern = &shape.text;
    let slots = shape.items.iter().map(|item| match item.binds {
        Some(slot) => variable(&dims[slot].0),
        None => format_ident!("_"),
    });
    if shape.items.iter().all(|item| !item.group) {
        return quote!(let [#(#slots),*] = rt::sizes(#tensor, #text, #pattern)?;);
    }
    let spans = shape.items.iter().map(span);
    let sizes = dims.iter().filter(|(_, kind)| *kind == Kind::Int);
    let sizes = sizes.map(|(name, _)| variable(name));
    quote! {
        let [#(#slots),*] = rt::split(#tensor, [#(#spans),*], #text, #pattern)?;
        #(let #sizes = rt::size(#sizes);)*
    }
}

/// Whether a tensor that has defined its dimensions is sure to have their shape.
fn defines_every_size(pattern: &Pattern) -> bool {
    // In a list, a size with no index comes from the first tensor, and the others must match it.
    let is_own = |item: &Item| pattern.each.is_none() || item.size.name().is_none();
    let mut items = pattern.items().peekable();
    items.peek().is_some() && items.all(|item| item.binds.is_some() && is_own(item))
}

pub(super) fn check_shape(scope: &Scope, position: usize) -> TokenStream {
    let param = &scope.params[position];
    let tensors = variable(&param.name);
    let text = &param.name;
    let pattern = pattern_of(param);
    let defines_length =
        |step: &Step| matches!(step, Step::BindLength { param, .. } if *param == position);
    let each = pattern.each.as_ref();
    let each = each.filter(|_| !scope.steps.iter().any(defines_length));
    let length = each.map(|each| {
        let count = rust(&each.count);
        if param.ty.optional {
            quote! {
                if let Some(_list) = #tensors { rt::expect_length(_list.len(), #count, #text)?; }
            }
        } else {
            quote!(rt::expect_length(#tensors.len(), #count, #text)?;)
        }
    });
    if defines_every_size(pattern) {
        return quote!(#length);
    }
    if pattern.is_plain() {
        let written = ShapePattern::either(&pattern.shapes);
        let choices = pattern.shapes.iter().map(|shape| parts(&shape.items));
        let check = quote!(rt::shape_among(#tensors, &[#(#choices),*], #text, #written)?;);
        return if_given(param, pattern.shape_exprs(), check);
    }
    let check = match_each_tensor(scope, position, |shape| {
        let text = &shape.text;
        let parts = parts(&shape.items);
        quote!(_tensor.try_shape(#text, #parts);)
    });
    quote!(#length #check)
}
