//! The functions of PyTorch and op-plugin that an entry can call, as formulas of the spec language.

mod formulas;

use self::Gives::*;
use self::Takes as T;
use self::formulas::{GELU_MODE, GELU_TEXT};
use crate::Converted;
use crate::term::{Level, Term, Type};

#[derive(Clone, Copy)]
enum Takes {
    Tensor,
    /// A tensor that may be optional.
    Maybe,
    Tensors,
    /// A list of integers, or a tensor for its shape.
    Shape,
    /// A list of integers, or one.
    Ints,
    Int,
    MaybeInt,
    Double,
    /// A `Scalar`, or a number.
    Scalar,
    Bool,
    Text,
    DType,
    /// It has no part in the result.
    Unused,
}

/// `$0` is the first argument.
#[derive(Clone, Copy)]
enum Gives {
    Shape(&'static str),
    Shapes(&'static [&'static str]),
    DType(&'static str),
    Int(&'static str),
    Double(&'static str),
    Bool(&'static str),
    Scalar(&'static str),
    Text(&'static str),
}

/// The names that share a formula, their parameters, and the formula.
type Helper = (&'static [&'static str], &'static [Takes], Gives);

fn overloads(name: &str) -> impl Iterator<Item = &'static Helper> {
    let all = formulas::ALL.iter().copied().flatten();
    all.filter(move |(names, ..)| names.contains(&name))
}

pub(crate) fn ensure_known(name: &str) -> Converted<()> {
    let unknown = || format!("it calls `{name}`, a C++ function that the importer does not know");
    overloads(name).next().map(drop).ok_or_else(unknown)
}

/// The result, and a condition with its message where a bad argument would get no error from aclnn.
pub(crate) fn call(name: &str, args: &[Term]) -> Converted<(Term, Option<(String, String)>)> {
    let fitted = overloads(name).find_map(|(_, takes, gives)| {
        let fitted = takes.iter().zip(args).map(|(takes, arg)| fit(*takes, arg));
        Some((
            fitted
                .collect::<Option<Vec<_>>>()
                .filter(|_| takes.len() == args.len())?,
            gives,
        ))
    });
    let unfit = || format!("the importer does not know `{name}` with these arguments");
    let (args, gives) = fitted.ok_or_else(unfit)?;
    let term = |ty, formula| filled(ty, formula, &args);
    let result = match *gives {
        Shape(formula) => term(Type::Ints, formula),
        Shapes(each) => {
            let shapes = each.iter().map(|formula| term(Type::Ints, formula));
            Term::atom(Type::Tuple(shapes.collect()), name)
        }
        DType(formula) => term(Type::DType, formula),
        Int(formula) if args.iter().all(|arg| arg.ty == Type::Int32) => term(Type::Int32, formula),
        Int(formula) => term(Type::Int64, formula),
        Double(formula) => term(args[0].ty.clone(), formula),
        Bool(formula) => term(Type::Bool, formula),
        Scalar(formula) => term(Type::Scalar, formula),
        Text(formula) => term(Type::Text, formula),
    };
    let requirement = [GELU_TEXT, GELU_MODE].contains(&name).then(|| {
        let that = term(Type::Bool, "$0 == \"none\" or $0 == \"tanh\"");
        (
            that.text,
            format!(
                "the approximation must be none or tanh, got {{{}}}",
                args[0]
            ),
        )
    });
    Ok((result, requirement))
}

fn fit(takes: Takes, arg: &Term) -> Option<Term> {
    let is_number = arg.ty.common_number(&Type::Double).is_some();
    let fits = match takes {
        T::Unused => true,
        T::Maybe => arg.optional && arg.ty == Type::Tensor,
        T::MaybeInt => arg.optional && arg.ty.is_integer(),
        _ if arg.optional => false,
        T::Shape => return arg.clone().shape().ok(),
        T::Ints if arg.ty.is_integer() => return Some(Term::atom(Type::Ints, format!("[{arg}]"))),
        T::Ints => arg.ty == Type::Ints,
        T::Tensor => arg.ty == Type::Tensor,
        T::Tensors => arg.ty == Type::Tensors,
        T::Int => arg.ty.is_integer(),
        T::Double => is_number,
        T::Scalar => is_number || matches!(arg.ty, Type::Scalar | Type::Bool),
        T::Bool => arg.ty == Type::Bool,
        T::Text => matches!(arg.ty, Type::Text | Type::Chars),
        T::DType => arg.ty == Type::DType,
    };
    fits.then(|| arg.clone())
}

fn filled(ty: Type, formula: &str, args: &[Term]) -> Term {
    let mut parts = formula.split('$');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (digit, rest) = part.split_at(1);
        text += &args[usize::from(digit.as_bytes()[0] - b'0')].at(Level::Atom);
        text += rest;
    }
    let level = match ty {
        _ if formula.starts_with("if ") => Level::If,
        Type::Bool => Level::Or,
        _ => Level::Atom,
    };
    Term::new(ty, level, text.replace(" or true and ", " or "))
}
