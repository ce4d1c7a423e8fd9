//! Expressions as Rust. Integer arithmetic is checked, so each stands in a function that returns `rt::Evaluated`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{ident, path};
use crate::model::{Expr, Form, Function, FunctionBody, Item, Kind, Literal, Operator, Type};

/// The Rust type of a value in a signature. `lifetime` is empty or a lifetime.
pub(super) fn rust_type(ty: Type, lifetime: &TokenStream) -> TokenStream {
    let inner = match ty.kind {
        Kind::Tensor => quote!(&#lifetime Tensor),
        Kind::Tensors => quote!(&#lifetime [Tensor]),
        Kind::Int => quote!(i64),
        Kind::Float => quote!(f64),
        Kind::Bool => quote!(bool),
        Kind::Scalar => quote!(runtime::Scalar),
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
    let value = plain(literal);
    match literal {
        Literal::None => quote!(Value::None),
        Literal::Int(_) => quote!(Value::Int(#value)),
        Literal::Float(_) => quote!(Value::Float(#value)),
        Literal::Bool(_) => quote!(Value::Bool(#value)),
        Literal::Str(_) => quote!(Value::Str(#value)),
        Literal::DType(_) => quote!(Value::DType(#value)),
        Literal::Ints(_) => quote!(Value::Ints(#value)),
        Literal::Floats(_) => quote!(Value::Floats(#value)),
        Literal::Bools(_) => quote!(Value::Bools(#value)),
    }
}

/// An expression as an `rt::Val`.
pub(super) fn value(expr: &Expr) -> TokenStream {
    let code = rust(expr);
    match (expr.ty.kind, expr.ty.optional) {
        (Kind::Int, false) => quote!(rt::Val::Int(#code)),
        _ => quote!(rt::Val::from(#code)),
    }
}

/// Shape items as `&[&[i64]]`, which is compared and joined without being copied first.
pub(super) fn parts<'a>(items: impl IntoIterator<Item = &'a Item>) -> TokenStream {
    let parts = items.into_iter().map(|item| part(&item.size));
    quote!(&[#(#parts),*])
}

fn part(expr: &Expr) -> TokenStream {
    if expr.ty.kind == Kind::Ints {
        return argument(expr);
    }
    let code = rust(expr);
    quote!(&[#code])
}

/// Lists of ints are passed by reference.
fn argument(expr: &Expr) -> TokenStream {
    if !matches!(
        expr.ty.kind,
        Kind::Ints | Kind::DTypes | Kind::Strs | Kind::Sizes | Kind::Shapes
    ) {
        return rust(expr);
    }
    let code = operand(expr);
    quote!(&#code)
}

fn call<'a>(function: TokenStream, args: impl IntoIterator<Item = &'a Expr>) -> TokenStream {
    let args = args.into_iter().map(argument);
    quote!(#function(#(#args),*))
}

/// With parentheses where an operator next to it could take it apart.
pub(super) fn operand(expr: &Expr) -> TokenStream {
    let code = rust(expr);
    let loose = match &expr.form {
        Form::Binary(operator, ..) => {
            expr.ty.kind != Kind::Int && *operator != Operator::In || *operator == Operator::OrElse
        }
        Form::If(..) | Form::Not(_) => true,
        _ => false,
    };
    if loose { quote!((#code)) } else { code }
}

/// The variable of a loop. No name in a spec starts like it.
pub(super) fn counter(name: &str) -> Ident {
    format_ident!("_at_{name}")
}

pub(super) fn rust(expr: &Expr) -> TokenStream {
    match &expr.form {
        Form::Literal(literal) => plain(literal),
        Form::Name(name) => quote::ToTokens::into_token_stream(ident(name)),
        Form::Counter(name) => quote::ToTokens::into_token_stream(counter(name)),
        Form::Reduce(reducer, each, body) => {
            let function = format_ident!("{}", format!("{reducer:?}").to_lowercase());
            let (counter, count, body) = (counter(&each.counter), rust(&each.count), rust(body));
            quote!(rt::#function(#count, |#counter| Ok(#body))?)
        }
        Form::List(items) if expr.ty.kind != Kind::Ints => {
            let items = items.iter().map(rust);
            quote!([#(#items),*])
        }
        Form::List(items) => {
            let parts = items.iter().map(part);
            quote!(rt::join(&[#(#parts),*])?)
        }
        Form::Splice(list) => operand(list),
        Form::Not(inner) => {
            let inner = operand(inner);
            quote!(!#inner)
        }
        Form::Binary(operator, left, right) => binary(*operator, left, right),
        Form::If(condition, yes, no) => {
            let (condition, yes, no) = (rust(condition), rust(yes), rust(no));
            quote!(if #condition { #yes } else { #no })
        }
        Form::Index(list, index) => {
            let name = list.described();
            let (list, index) = (argument(list), rust(index));
            let element = quote!(rt::index(#list, #index, #name)?);
            if expr.ty.kind == Kind::Tensor {
                element
            } else {
                quote!(rt::copy(#element))
            }
        }
        Form::Slice(list, from, to) => {
            let list = rust(list);
            let from = from.as_deref().map_or(quote!(0), rust);
            let to = to.as_deref().map_or(quote!(i64::MAX), rust);
            quote!(rt::slice(#list, #from, #to)?)
        }
        Form::Call(function, args) => function_call(function, args),
        Form::Given(inner) => {
            let inner = operand(inner);
            quote!(#inner.is_some())
        }
        Form::Unwrap(inner) => {
            let (name, inner) = (inner.described(), rust(inner));
            quote!(rt::given(#inner, #name)?)
        }
        Form::Convert(inner) => match (&inner.form, expr.ty.kind, inner.ty.kind) {
            (Form::Literal(Literal::Int(value)), Kind::Float, _) => {
                plain(&Literal::Float(*value as f64))
            }
            (_, Kind::Float, _) => call(quote!(rt::to_float), [&**inner]),
            (_, _, from) => {
                let from = super::variant(from);
                call(quote!(runtime::Scalar::#from), [&**inner])
            }
        },
        Form::Unresolved(..) => unreachable!("checking resolves every call"),
    }
}

fn binary(operator: Operator, left: &Expr, right: &Expr) -> TokenStream {
    let (checked, symbol) = match operator {
        Operator::Add => (Some("add"), quote!(+)),
        Operator::Sub => (Some("sub"), quote!(-)),
        Operator::Mul => (Some("mul"), quote!(*)),
        Operator::Div => (Some("div"), quote!(/)),
        Operator::Rem => (Some("rem"), quote!(%)),
        Operator::Eq => (None, quote!(==)),
        Operator::Ne => (None, quote!(!=)),
        Operator::Lt => (None, quote!(<)),
        Operator::Le => (None, quote!(<=)),
        Operator::Gt => (None, quote!(>)),
        Operator::Ge => (None, quote!(>=)),
        Operator::And => (None, quote!(&&)),
        Operator::Or => (None, quote!(||)),
        Operator::In => return call(quote!(rt::contains), [right, left]),
        Operator::OrElse => {
            let (left, right) = (rust(left), rust(right));
            return quote!(if let Some(_given) = #left { _given } else { #right });
        }
    };
    if let Some(name) = checked.filter(|_| left.ty.kind == Kind::Int) {
        let name = format_ident!("{name}");
        let code = call(quote!(rt::#name), [left, right]);
        return quote!(#code?);
    }
    let (left, right) = (operand(left), operand(right));
    quote!(#left #symbol #right)
}

fn function_call(function: &Function, args: &[Expr]) -> TokenStream {
    match &function.body {
        FunctionBody::Builtin(name) => {
            let name = format_ident!("{name}");
            // These read a tensor's dtype, which an f64 call to the reference disguises.
            let context =
                matches!(function.name.as_str(), "dtype" | "result_type").then(|| quote!(cx,));
            let args = args.iter().map(argument);
            quote!(rt::#name(#context #(#args),*)?)
        }
        FunctionBody::Named(function_path) => {
            let function_path = path(function_path);
            let args = args.iter().map(|arg| {
                let code = argument(arg);
                if arg.ty.kind == Kind::Tensor {
                    quote!(&rt::values(#code)?)
                } else {
                    code
                }
            });
            let code = quote!(#function_path(#(#args),*));
            if function.gives == Kind::Ints {
                quote!(rt::join(&[&#code])?)
            } else {
                code
            }
        }
    }
}
