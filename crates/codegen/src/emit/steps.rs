//! A scope's steps as Rust statements, over `cx: &rt::Context` and `args: &[Value]`.

use proc_macro2::TokenStream;
use quote::quote;

use super::expr::{operand, rust, rust_type, value};
use super::{ident, number, optional, patterns};
use crate::model::{Form, Kind, MessagePart, Param, Requirement, Scope, Step};

/// Binds every argument to its name, with its type checked.
pub(super) fn arguments(scope: &Scope) -> TokenStream {
    scope
        .params
        .iter()
        .enumerate()
        .map(|(position, param)| argument(position, param))
        .collect()
}

fn argument(position: usize, param: &Param) -> TokenStream {
    let (position, name, text) = (number(position), ident(&param.name), &param.name);
    let ty = match (param.ty.kind, param.ty.optional) {
        (Kind::Ints, false) => quote!(rt::List),
        (Kind::Ints, true) => quote!(Option<rt::List>),
        _ => rust_type(param.ty, &quote!()),
    };
    let mut given = quote!(args[#position]);
    if param.is_absent_if_empty() {
        given = quote!(rt::unless_empty(#given));
    }
    let lacked = (param.lacked).then(|| quote!(rt::lacks(#given, &OPERATOR.args[#position])?;));
    if let Some(length) = param.length.map(number) {
        let optional = param.ty.optional;
        given = quote!(rt::sized(#given, #length, #optional, #text)?);
    }
    quote!(#lacked let #name: #ty = rt::argument(#given, #text)?;)
}

pub(super) fn statement(scope: &Scope, step: &Step) -> TokenStream {
    match step {
        Step::BindType {
            param,
            name,
            choices,
        } => patterns::bind_type(&scope.params[*param], name, choices),
        Step::CheckType { param } => patterns::check_type(&scope.params[*param]),
        Step::BindLength { param, name } => {
            let (name, tensors) = (ident(name), patterns::tensors(&scope.params[*param]));
            quote!(let #name = rt::len(#tensors)?;)
        }
        Step::BindDims { param, dims } => patterns::bind_dims(scope, *param, dims),
        Step::CheckShape { param } => patterns::check_shape(scope, *param),
        Step::Let { name, value } => {
            let (name, value) = (ident(name), rust(value));
            quote!(let #name = #value;)
        }
        Step::Require(requirement) => require(requirement),
    }
}

fn require(requirement: &Requirement) -> TokenStream {
    let applies = (requirement.that.reads_values()).then(|| quote!(cx.checks_values &&));
    let is_broken = match &requirement.that.form {
        Form::Not(broken) => operand(broken),
        _ => {
            let holds = operand(&requirement.that);
            quote!(!#holds)
        }
    };
    let message = requirement.message.iter().filter_map(|part| match part {
        MessagePart::Text(text) => (!text.is_empty()).then(|| quote!(rt::Val::Str(#text))),
        MessagePart::Value(expr) => Some(value(expr)),
    });
    let status = optional(requirement.status.map(proc_macro2::Literal::i32_unsuffixed));
    let violation = match requirement.lacked {
        true => quote!(rt::unsupported(&[#(#message),*])),
        false => quote!(rt::broken(&[#(#message),*], #status)),
    };
    quote!(if #applies #is_broken { return Err(#violation); })
}
