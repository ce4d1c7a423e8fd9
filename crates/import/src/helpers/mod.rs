//! The functions of PyTorch and op-plugin that an entry can call, as formulas of the spec language.

mod formulas;

use self::Formula::*;
use self::Parameter as P;
use self::formulas::{GELU_MODE, GELU_TEXT};
use crate::Converted;
use crate::term::{Precedence, Term, Type};

#[derive(Clone, Copy)]
enum Parameter {
    Tensor,
    OptionalTensor,
    Tensors,
    /// A list of integers, or a tensor for its shape.
    Shape,
    /// A list of integers, or one.
    Ints,
    Int,
    OptionalInt,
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
enum Formula {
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
type Helper = (&'static [&'static str], &'static [Parameter], Formula);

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
    let fitted = overloads(name)
        .filter(|(_, parameters, _)| parameters.len() == args.len())
        .find_map(|(_, parameters, formula)| {
            let fitted = parameters
                .iter()
                .zip(args)
                .map(|(parameter, arg)| fit(*parameter, arg));
            Some((fitted.collect::<Option<Vec<_>>>()?, formula))
        });
    let unfit = || format!("the importer does not know `{name}` with these arguments");
    let (args, formula) = fitted.ok_or_else(unfit)?;
    let term = |ty, formula| filled(ty, formula, &args);
    let result = match *formula {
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

fn fit(parameter: Parameter, arg: &Term) -> Option<Term> {
    let is_number = arg.ty.common_number(&Type::Double).is_some();
    let fits = match parameter {
        P::Unused => true,
        P::OptionalTensor => arg.optional && arg.ty == Type::Tensor,
        P::OptionalInt => arg.optional && arg.ty.is_integer(),
        _ if arg.optional => false,
        P::Shape => return arg.clone().shape().ok(),
        P::Ints if arg.ty.is_integer() => return Some(Term::atom(Type::Ints, format!("[{arg}]"))),
        P::Ints => arg.ty == Type::Ints,
        P::Tensor => arg.ty == Type::Tensor,
        P::Tensors => arg.ty == Type::Tensors,
        P::Int => arg.ty.is_integer(),
        P::Double => is_number,
        P::Scalar => is_number || matches!(arg.ty, Type::Scalar | Type::Bool),
        P::Bool => arg.ty == Type::Bool,
        P::Text => matches!(arg.ty, Type::Text | Type::Chars),
        P::DType => arg.ty == Type::DType,
    };
    fits.then(|| arg.clone())
}

fn filled(ty: Type, formula: &str, args: &[Term]) -> Term {
    let mut parts = formula.split('$');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (digit, rest) = part.split_at(1);
        text += &args[usize::from(digit.as_bytes()[0] - b'0')].at(Precedence::Atom);
        text += rest;
    }
    let precedence = match ty {
        _ if formula.starts_with("if ") => Precedence::If,
        Type::Bool => Precedence::Or,
        _ => Precedence::Atom,
    };
    Term::new(ty, precedence, text.replace(" or true and ", " or "))
}
