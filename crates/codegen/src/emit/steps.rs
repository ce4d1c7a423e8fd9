//! A scope's steps as Rust statements, over `cx: &rt::Context` and `args: &[Value]`.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

use super::expr::{rust, value, variable, violated};
use super::patterns;
use super::tokens::number;
use super::values::rust_type;
use crate::model::{ExprKind, Kind, MessagePart, Param, Requirement, Scope, Step};

/// Binds the arguments to their names, with their types checked. One that the operator lacks needs a
/// name only if the `body` that follows has it.
pub(super) fn arguments(scope: &Scope, body: &TokenStream) -> TokenStream {
    let params = scope.params.iter().enumerate();
    params
        .map(|(position, param)| argument(position, param, body))
        .collect()
}

fn mentions(code: TokenStream, name: &Ident) -> bool {
    code.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == *name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}

fn argument(position: usize, param: &Param, body: &TokenStream) -> TokenStream {
    let position = number(position);
    let name = variable(&param.name);
    let text = &param.name;
    let mut given = quote!(args[#position]);
    if param.is_absent_if_empty() {
        given = quote!(rt::unless_empty(#given));
    }
    let lacked = param
        .lacked
        .then(|| quote!(rt::lacks(#given, &OPERATOR.args[#position])?;));
    if param.lacked && !mentions(body.clone(), &name) {
        return quote!(#lacked);
    }
    if let Some(length) = param.length.map(number) {
        let optional = param.ty.optional;
        given = quote!(rt::sized(#given, #length, #optional, #text)?);
    }
    let ty = match (param.ty.kind, param.ty.optional) {
        (Kind::DType, false) => quote!(rt::DType),
        (Kind::DType, true) => quote!(Option<rt::DType>),
        _ => rust_type(param.ty, &quote!()),
    };
    quote!(#lacked let #name: #ty = rt::argument(#given, #text)?;)
}

pub(super) fn statements(scope: &Scope) -> TokenStream {
    let mut code = TokenStream::new();
    let mut rest = &scope.steps[..];
    while let [step, after @ ..] = rest {
        if let [
            Step::CheckType { param },
            Step::CheckShape { param: same },
            after @ ..,
        ] = rest
            && param == same
            && let Some(both) = patterns::check_type_and_shape(&scope.params[*param])
        {
            code.extend(both);
            rest = after;
        } else {
            code.extend(statement(scope, step));
            rest = after;
        }
    }
    code
}

fn statement(scope: &Scope, step: &Step) -> TokenStream {
    match step {
        Step::BindType {
            param,
            name,
            choices,
        } => patterns::bind_type(&scope.params[*param], name, choices),
        Step::CheckType { param } => patterns::check_type(&scope.params[*param]),
        Step::BindLength { param, name } => {
            let name = variable(name);
            let tensors = variable(&scope.params[*param].name);
            quote!(let #name = rt::len(#tensors.each())?;)
        }
        Step::BindDims { param, dims } => patterns::bind_dims(scope, *param, dims),
        Step::CheckShape { param } => patterns::check_shape(scope, *param),
        Step::Let { name, value } => {
            // Where Rust would infer an array, an `rt::List` or an `i32`.
            let ty = match (value.ty.kind, &value.form) {
                (Kind::Ints, _) | (Kind::Int, ExprKind::Literal(_) | ExprKind::If(..)) => {
                    let ty = rust_type(value.ty, &quote!());
                    quote!(: #ty)
                }
                _ => quote!(),
            };
            let name = variable(name);
            let value = rust(value);
            quote!(let #name #ty = #value;)
        }
        Step::Require(requirement) => require(requirement),
    }
}

fn require(requirement: &Requirement) -> TokenStream {
    let mut message = String::new();
    let mut values = Vec::new();
    for part in &requirement.message {
        match part {
            MessagePart::Text(text) => message += text,
            MessagePart::Value(expr) => {
                message += "{}";
                values.push(value(expr));
            }
        }
    }
    let conditions = [
        requirement.reads_values.then(|| quote!(cx.checks_values)),
        requirement.own_calls_only.then(|| quote!(cx.is_own_call)),
    ];
    let only_if = conditions
        .into_iter()
        .flatten()
        .reduce(|a, b| quote!(#a && #b));
    if values.is_empty() && only_if.is_none() && !requirement.lacked {
        let holds = rust(&requirement.that);
        return quote!(rt::require(#holds, #message)?;);
    }
    let violated = violated(&requirement.that, only_if);
    let refuse = if requirement.lacked {
        quote!(rt::unsupported)
    } else {
        quote!(rt::broken)
    };
    quote!(if #violated { return #refuse(#message, &[#(#values),*]); })
}
