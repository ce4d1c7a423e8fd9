//! A scope's steps as Rust statements, over `cx: &rt::Context` and `args: &[Value]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::expr::{constant, operand, parts, rust, rust_type, value};
use super::{ident, is_on, may_be_on, number, optional, platforms};
use crate::model::{
    Expr, Form, Kind, MessagePart, Param, Rank, Requirement, Scope, ShapePattern, Step, TypeChoice,
    names_in,
};

/// Binds every argument to its name, with its type checked.
pub(super) fn arguments(scope: &Scope) -> TokenStream {
    scope
        .params
        .iter()
        .enumerate()
        .map(|(position, param)| argument(position, param))
        .collect()
}

pub(super) fn argument(position: usize, param: &Param) -> TokenStream {
    let (position, name, text) = (number(position), ident(&param.name), &param.name);
    let ty = match (param.ty.kind, param.ty.optional) {
        (Kind::Ints, false) => quote!(rt::List),
        (Kind::Ints, true) => quote!(Option<rt::List>),
        _ => rust_type(param.ty, &quote!()),
    };
    let mut given = quote!(args[#position]);
    if let Some(length) = param.length.map(number) {
        let optional = param.ty.optional;
        given = quote!(rt::sized(#given, #length, #optional, #text)?);
    }
    let lacked = param
        .default
        .as_ref()
        .filter(|_| param.lacked)
        .map(constant);
    let lacked = lacked.map(|default| quote!(rt::lacks(args[#position], #default, #text)?;));
    quote!(#lacked let #name: #ty = rt::argument(#given, #text)?;)
}

/// Everything that must be defined for `exprs` to be evaluated, for a call that has already been checked.
pub(super) fn prelude<'a>(scope: &'a Scope, exprs: Vec<&'a Expr>) -> TokenStream {
    let steps = scope.steps_for(exprs.clone(), false);
    let mut used = names_in(
        exprs
            .into_iter()
            .chain(steps.iter().flat_map(|step| scope.inputs_of(step))),
    );
    for step in &steps {
        if let Step::BindType { param, .. } | Step::BindDims { param, .. } = step {
            used.insert(&scope.params[*param].name);
        }
    }
    let params = scope
        .params
        .iter()
        .enumerate()
        .filter(|(_, param)| used.contains(param.name.as_str()));
    let arguments = params.map(|(position, param)| argument(position, param));
    arguments
        .chain(steps.into_iter().map(|step| statement(scope, step)))
        .collect()
}

pub(super) fn statement(scope: &Scope, step: &Step) -> TokenStream {
    match step {
        Step::BindType {
            param,
            name,
            choices,
        } => bind_type(&scope.params[*param], name, choices),
        Step::CheckType { param } => {
            let param = &scope.params[*param];
            let (tensor, text) = (ident(&param.name), &param.name);
            let dtype = param.pattern.as_ref().map(|pattern| rust(&pattern.dtype));
            if_given(
                param,
                quote!(rt::dtype_among(cx, #tensor, &[#dtype], #text)?;),
            )
        }
        Step::BindDims { param, items } => bind_dims(&scope.params[*param], items),
        Step::CheckShape { param } => check_shape(*param, &scope.params[*param]),
        Step::Let { name, value } => {
            let (name, value) = (ident(name), rust(value));
            quote!(let #name = #value;)
        }
        Step::Require(requirement) => require(requirement),
    }
}

pub(super) fn if_given(param: &Param, body: TokenStream) -> TokenStream {
    let name = ident(&param.name);
    if param.ty.optional {
        quote!(if let Some(#name) = #name { #body })
    } else {
        body
    }
}

fn bind_type(param: &Param, name: &str, choices: &[TypeChoice]) -> TokenStream {
    let (name, tensor, text) = (ident(name), ident(&param.name), &param.name);
    let mut checked = if choices.iter().all(|choice| choice.on.is_all()) {
        let dtypes = choices.iter().map(|choice| rust(&choice.dtype));
        quote!(rt::dtype_among(cx, #tensor, &[#(#dtypes),*], #text)?)
    } else {
        let groups = choices.chunk_by(|a, b| a.on == b.on).map(|group| {
            let on = platforms(&group[0].on);
            let dtypes = group.iter().map(|choice| rust(&choice.dtype));
            quote!((#on, &[#(#dtypes),*]))
        });
        quote!(rt::dtype_by_platform(cx, #tensor, &[#(#groups),*], #text)?)
    };
    if param.ty.optional {
        let everywhere = choices.iter().find(|choice| choice.on.is_all());
        let first = everywhere.map(|choice| rust(&choice.dtype));
        checked = quote!(if let Some(#tensor) = #tensor { #checked } else { #first });
    }
    quote!(let #name = #checked;)
}

fn bind_dims(param: &Param, bound: &[usize]) -> TokenStream {
    let (tensor, text) = (ident(&param.name), &param.name);
    let pattern = param
        .pattern
        .as_ref()
        .map(|pattern| &pattern.shapes[0].text);
    let spans = param
        .items()
        .iter()
        .enumerate()
        .map(|(position, item)| match &item.rank {
            _ if !item.group => quote!(rt::Span::One),
            _ if !bound.contains(&position) => {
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
        });
    let name_at = |position: usize| {
        param.items()[position]
            .size
            .name()
            .filter(|_| bound.contains(&position))
            .map(ident)
    };
    let slots = (0..param.items().len())
        .map(|position| name_at(position).unwrap_or_else(|| format_ident!("_")));
    let sizes = bound
        .iter()
        .filter(|&&position| !param.items()[position].group)
        .filter_map(|&position| name_at(position));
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

fn check_shape(position: usize, param: &Param) -> TokenStream {
    let (tensor, text) = (ident(&param.name), &param.name);
    let check = |shapes: &[ShapePattern]| {
        let written = shapes
            .iter()
            .map(|shape| shape.text.as_str())
            .collect::<Vec<_>>()
            .join(" or ");
        let choices = shapes.iter().map(|shape| parts(&shape.items));
        quote!(rt::shape_among(#tensor, &[#(#choices),*], #text, #written)?;)
    };
    let Some(pattern) = &param.pattern else {
        return quote!();
    };
    let mut body = check(&pattern.shapes);
    if let Some(mask) = &param.mask {
        let (when, position) = (rust(&mask.when), number(position));
        let otherwise = (!mask.shapes.is_empty()).then(|| check(&mask.shapes));
        body = quote!(if #when { #body } else { #otherwise _masked |= 1 << #position; });
    }
    if_given(param, body)
}

fn require(requirement: &Requirement) -> TokenStream {
    let mut conditions = Vec::new();
    if requirement.unreliable {
        conditions.push(quote!(cx.checks_unreliable));
    } else if requirement.that.reads_values() {
        conditions.push(quote!(cx.checks_values));
    }
    if !requirement.on.is_empty() {
        let applies = if requirement.unreliable {
            may_be_on
        } else {
            is_on
        };
        conditions.push(applies(&requirement.on));
    }
    conditions.push(match &requirement.that.form {
        Form::Not(broken) => operand(broken),
        _ => {
            let holds = operand(&requirement.that);
            quote!(!#holds)
        }
    });
    let message = requirement.message.iter().filter_map(|part| match part {
        MessagePart::Text(text) => (!text.is_empty()).then(|| quote!(Value::Str(#text))),
        MessagePart::Value(expr) => Some(value(expr)),
    });
    let status = optional(requirement.status.map(proc_macro2::Literal::i32_unsuffixed));
    quote!(if #(#conditions)&&* { return Err(rt::broken(&[#(#message),*], #status)); })
}
