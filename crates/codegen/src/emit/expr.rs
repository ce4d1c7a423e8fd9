//! Expressions as Rust. Integer arithmetic is checked, so each stands in a function that returns `rt::Evaluated`.
//!
//! A list of ints is a `&[i64]`, which borrows a temporary if it is computed.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::tokens::{ident, path, variant};
use super::values::plain;
use crate::model::{
    BinaryOp, DType, Expr, ExprKind, Function, FunctionBody, Item, Kind, Literal, Loop, Reducer,
};

/// What a check imports, so that it can name dtypes and spans without a prefix.
pub(super) fn imports() -> TokenStream {
    quote!(
        use rt::{DType::*, Span::*, Tensors as _};
    )
}

/// A spec's name as a variable of a check. It gains a `_` if it is among the [`imports`].
pub(super) fn variable(name: &str) -> Ident {
    let stem = name.trim_end_matches('_');
    let is_dtype = DType::ALL.iter().any(|dtype| dtype.variant() == stem);
    if is_dtype || ["One", "Exactly", "Between", "Any"].contains(&stem) {
        format_ident!("{name}_")
    } else {
        ident(name)
    }
}

/// The variable of a loop. No name in a spec starts like it.
pub(super) fn counter(name: &str) -> Ident {
    format_ident!("_at_{name}")
}

/// An expression as an `rt::Val`.
pub(super) fn value(expr: &Expr) -> TokenStream {
    let code = match expr.ty.kind {
        Kind::Ints if !is_borrowed(expr) => owned(expr),
        _ => code(expr),
    };
    let code = code.within(Precedence::Atom);
    quote!(#code.into())
}

/// Shape items as `&[&[i64]]`, which is compared and joined without being copied first.
pub(super) fn parts<'a>(items: impl IntoIterator<Item = &'a Item>) -> TokenStream {
    joined(&items.into_iter().map(|item| &item.size).collect::<Vec<_>>())
}

/// Each list is a part, and so is each run of ints.
fn joined(items: &[&Expr]) -> TokenStream {
    let runs = items.chunk_by(|one, next| one.ty.kind == Kind::Int && next.ty.kind == Kind::Int);
    let parts = runs.map(|run| match run {
        [list] if list.ty.kind == Kind::Ints => rust(list),
        _ => {
            let ints = run.iter().copied().map(rust);
            quote!(&[#(#ints),*])
        }
    });
    quote!(&[#(#parts),*])
}

/// Whether evaluating it does nothing but read names, and so cannot fail.
pub(super) fn is_trivial(expr: &Expr) -> bool {
    match &expr.form {
        ExprKind::Splice(list) => is_trivial(list),
        form => matches!(
            form,
            ExprKind::Literal(_) | ExprKind::Name(_) | ExprKind::Counter(_)
        ),
    }
}

/// Rust's, from the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Branch,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

struct Code(Precedence, TokenStream);

impl Code {
    /// With parentheses if its place needs it to be tighter than it is.
    fn within(self, place: Precedence) -> TokenStream {
        let Self(own, code) = self;
        if own < place { quote!((#code)) } else { code }
    }
}

fn atom(code: TokenStream) -> Code {
    Code(Precedence::Atom, code)
}

fn prefixed(symbol: TokenStream, operand: Code) -> Code {
    let operand = operand.within(Precedence::Prefix);
    Code(Precedence::Prefix, quote!(#symbol #operand))
}

pub(super) fn rust(expr: &Expr) -> TokenStream {
    code(expr).1
}

/// The opposite of a condition. With `only_if`, it is false unless that holds too.
pub(super) fn violated(condition: &Expr, only_if: Option<TokenStream>) -> TokenStream {
    let Some(only_if) = only_if else {
        return negated(condition).1;
    };
    let violated = negated(condition).within(Precedence::And);
    quote!(#only_if && #violated)
}

fn negated(condition: &Expr) -> Code {
    use BinaryOp::*;
    let opposite = |operator, kind| match (operator, kind) {
        (Eq, _) => Some(Ne),
        (Ne, _) => Some(Eq),
        // With NaN, no order of floats is the opposite of another.
        (Lt, Kind::Int) => Some(Ge),
        (Le, Kind::Int) => Some(Gt),
        (Gt, Kind::Int) => Some(Le),
        (Ge, Kind::Int) => Some(Lt),
        _ => None,
    };
    match &condition.form {
        ExprKind::Not(inner) => return code(inner),
        ExprKind::Given(inner) => return method(inner, quote!(is_none())),
        ExprKind::Binary(And, left, right) => return infix(Or, negated(left), negated(right)),
        ExprKind::Binary(Or, left, right) => return infix(And, negated(left), negated(right)),
        ExprKind::Binary(operator, left, right) => {
            if let Some(opposite) = opposite(*operator, left.ty.kind) {
                return binary(opposite, left, right);
            }
        }
        _ => {}
    }
    prefixed(quote!(!), code(condition))
}

fn method(receiver: &Expr, call: TokenStream) -> Code {
    let receiver = code(receiver).within(Precedence::Atom);
    atom(quote!(#receiver.#call))
}

/// Lists are passed by reference.
fn argument(expr: &Expr) -> TokenStream {
    match expr.ty.kind {
        Kind::DTypes | Kind::Strs | Kind::Sizes | Kind::Shapes => prefixed(quote!(&), code(expr)).1,
        _ => rust(expr),
    }
}

fn call<'a>(function: TokenStream, args: impl IntoIterator<Item = &'a Expr>) -> TokenStream {
    let args = args.into_iter().map(argument);
    quote!(#function(#(#args),*))
}

/// Whether a list of ints lies in something that outlives the expression.
fn is_borrowed(list: &Expr) -> bool {
    match &list.form {
        ExprKind::Splice(inner) | ExprKind::Slice(inner, ..) => is_borrowed(inner),
        ExprKind::If(_, yes, no) => is_borrowed(yes) && is_borrowed(no),
        ExprKind::Binary(_, _, otherwise) => is_borrowed(otherwise),
        ExprKind::List(_) | ExprKind::Call(..) | ExprKind::Reduce(..) => false,
        _ => true,
    }
}

/// A list of ints as an `rt::List`, which can leave the block that computes it.
fn owned(list: &Expr) -> Code {
    let branch = |condition, yes, no: &Expr| {
        let no = owned(no).1;
        Code(
            Precedence::Branch,
            quote!(if #condition { #yes } else { #no }),
        )
    };
    match &list.form {
        _ if is_borrowed(list) => atom(call(quote!(rt::List::Borrowed), [list])),
        ExprKind::Splice(inner) => owned(inner),
        ExprKind::Call(function, args) => atom(function_call(function, args)),
        ExprKind::Reduce(reducer, each, body) => reduction(*reducer, each, body),
        ExprKind::If(condition, yes, no) => branch(rust(condition), owned(yes).1, no),
        ExprKind::Binary(_, optional, otherwise) => {
            let optional = rust(optional);
            let given = quote!(rt::List::Borrowed(_given));
            branch(quote!(let Some(_given) = #optional), given, otherwise)
        }
        ExprKind::Slice(inner, from, to) => {
            let part = slice(inner, from, to);
            atom(quote!(rt::join(&[#part])?))
        }
        ExprKind::List(items) => {
            let parts = joined(&items.iter().collect::<Vec<_>>());
            atom(quote!(rt::join(#parts)?))
        }
        _ => unreachable!("every other list is borrowed"),
    }
}

fn reduction(reducer: Reducer, each: &Loop, body: &Expr) -> Code {
    let function = format_ident!("{}", format!("{reducer:?}").to_lowercase());
    let counter = counter(&each.counter);
    let count = rust(&each.count);
    let body = rust(body);
    atom(quote!(rt::#function(#count, |#counter| Ok(#body))?))
}

fn slice(list: &Expr, from: &Option<Box<Expr>>, to: &Option<Box<Expr>>) -> TokenStream {
    let list = rust(list);
    let from = from.as_deref().map_or(quote!(0), rust);
    let to = to.as_deref().map_or(quote!(i64::MAX), rust);
    quote!(rt::slice(#list, #from, #to))
}

fn code(expr: &Expr) -> Code {
    let is_spliced = |item: &Expr| matches!(item.form, ExprKind::Splice(_));
    match &expr.form {
        ExprKind::Literal(Literal::DType(dtype)) => {
            atom(format_ident!("{}", dtype.variant()).into_token_stream())
        }
        // A number may have a sign.
        ExprKind::Literal(literal @ (Literal::Int(_) | Literal::Float(_))) => {
            Code(Precedence::Prefix, plain(literal))
        }
        ExprKind::Literal(literal) => atom(plain(literal)),
        ExprKind::Name(name) => atom(variable(name).into_token_stream()),
        ExprKind::Counter(name) => atom(counter(name).into_token_stream()),
        ExprKind::List(items) if !items.is_empty() && !items.iter().any(is_spliced) => {
            let items = items.iter().map(rust);
            match expr.ty.kind {
                Kind::Ints => Code(Precedence::Prefix, quote!(&[#(#items),*])),
                _ => atom(quote!([#(#items),*])),
            }
        }
        ExprKind::Splice(list) => code(list),
        _ if expr.ty.kind == Kind::Ints && !is_borrowed(expr) => prefixed(quote!(&), owned(expr)),
        ExprKind::Reduce(reducer, each, body) => reduction(*reducer, each, body),
        ExprKind::Not(inner) => negated(inner),
        ExprKind::Binary(operator, left, right) => binary(*operator, left, right),
        ExprKind::If(condition, yes, no) => {
            let condition = rust(condition);
            let yes = rust(yes);
            let no = rust(no);
            Code(
                Precedence::Branch,
                quote!(if #condition { #yes } else { #no }),
            )
        }
        ExprKind::Index(list, index) => {
            let name = list.described();
            let list = argument(list);
            let index = rust(index);
            let element = atom(quote!(rt::index(#list, #index, #name)?));
            match expr.ty.kind {
                Kind::Tensor => element,
                _ => prefixed(quote!(*), element),
            }
        }
        ExprKind::Slice(list, from, to) => atom(slice(list, from, to)),
        ExprKind::Call(function, args) => atom(function_call(function, args)),
        ExprKind::Given(inner) => method(inner, quote!(is_some())),
        ExprKind::Unwrap(inner) => {
            let name = inner.described();
            let inner = rust(inner);
            atom(quote!(rt::given(#inner, #name)?))
        }
        ExprKind::Convert(inner) => match (&inner.form, expr.ty.kind, inner.ty.kind) {
            (ExprKind::Literal(Literal::Int(value)), Kind::Float, _) => {
                Code(Precedence::Prefix, plain(&Literal::Float(*value as f64)))
            }
            (_, Kind::Float, _) => atom(call(quote!(rt::to_float), [&**inner])),
            (_, _, from) => {
                let from = variant(from);
                atom(call(quote!(runtime::Scalar::#from), [&**inner]))
            }
        },
        ExprKind::List(_) => unreachable!("only a list of ints can be empty or spliced"),
        ExprKind::Unresolved(..) => unreachable!("checking resolves every call"),
    }
}

fn binary(operator: BinaryOp, left: &Expr, right: &Expr) -> Code {
    use BinaryOp::*;
    match (operator, left.ty.kind) {
        (In, _) => atom(call(quote!(rt::contains), [right, left])),
        (OrElse, _) if is_trivial(right) => method(left, call(quote!(unwrap_or), [right])),
        (OrElse, _) => {
            let left = rust(left);
            let right = rust(right);
            let choice = quote!(if let Some(_given) = #left { _given } else { #right });
            Code(Precedence::Branch, choice)
        }
        (Add | Sub | Mul | Div | Rem, Kind::Int) => {
            let name = format_ident!("{}", format!("{operator:?}").to_lowercase());
            let checked = call(quote!(rt::#name), [left, right]);
            atom(quote!(#checked?))
        }
        (Eq, Kind::Ints) => atom(call(quote!(rt::equal), [left, right])),
        (Ne, Kind::Ints) => prefixed(quote!(!), binary(Eq, left, right)),
        _ => infix(operator, code(left), code(right)),
    }
}

fn infix(operator: BinaryOp, left: Code, right: Code) -> Code {
    use Precedence::*;
    // The precedence of the whole, and what its left and its right operand need.
    let (symbol, own, before, after) = match operator {
        BinaryOp::Or => (quote!(||), Or, Or, Or),
        BinaryOp::And => (quote!(&&), And, And, And),
        BinaryOp::Eq => (quote!(==), Comparison, Sum, Sum),
        BinaryOp::Ne => (quote!(!=), Comparison, Sum, Sum),
        BinaryOp::Lt => (quote!(<), Comparison, Sum, Sum),
        BinaryOp::Le => (quote!(<=), Comparison, Sum, Sum),
        BinaryOp::Gt => (quote!(>), Comparison, Sum, Sum),
        BinaryOp::Ge => (quote!(>=), Comparison, Sum, Sum),
        BinaryOp::Add => (quote!(+), Sum, Sum, Product),
        BinaryOp::Sub => (quote!(-), Sum, Sum, Product),
        BinaryOp::Mul => (quote!(*), Product, Product, Prefix),
        BinaryOp::Div => (quote!(/), Product, Product, Prefix),
        BinaryOp::Rem => (quote!(%), Product, Product, Prefix),
        BinaryOp::In | BinaryOp::OrElse => unreachable!("Rust has no symbol for {operator:?}"),
    };
    let left = left.within(before);
    let right = right.within(after);
    Code(own, quote!(#left #symbol #right))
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
