//! C++'s operators and casts.

use crate::Converted;
use crate::term::{Level, Term, Type};

pub(super) fn cast(ty: &str, value: Term) -> Converted<Term> {
    let is_number = value.ty.common_number(&Type::Double).is_some() && !value.optional;
    Ok(match ty {
        "int64_t" => value.integer()?.retyped(Type::Int64),
        "int32_t" | "int" => value.integer()?.retyped(Type::Int32),
        "double" if is_number && value.ty.is_integer() => Term::new(
            Type::Double,
            Level::Product,
            format!("{} * 1.0", value.at(Level::Product)),
        ),
        "double" if is_number => value.retyped(Type::Double),
        "float" if is_number => Term::atom(Type::Float, format!("single({value})")),
        "bool" => value.condition()?,
        "char*" if value.ty == Type::Chars => value,
        _ => return Err(format!("the importer does not cast `{value}` to `{ty}`")),
    })
}

pub(super) fn unary(operator: &str, value: Term) -> Converted<Term> {
    if operator == "!" {
        let text = format!("not {}", value.condition()?.at(Level::Not));
        return Ok(Term::new(Type::Bool, Level::Not, text));
    }
    let ty = common_number(&value, &value)?;
    Ok(Term::new(
        ty,
        Level::Sign,
        format!("-{}", value.at(Level::Atom)),
    ))
}

fn common_number(left: &Term, right: &Term) -> Converted<Type> {
    let common = left
        .ty
        .common_number(&right.ty)
        .filter(|_| !left.optional && !right.optional);
    common.ok_or_else(|| format!("`{left}` and `{right}` are not both numbers"))
}

/// The one type that both convert to.
fn common(left: &Term, right: &Term) -> Converted<Type> {
    match (&left.ty, &right.ty) {
        _ if left.optional => left.mismatch("a value"),
        _ if right.optional => right.mismatch("a value"),
        (Type::Text, Type::Chars) | (Type::Chars, Type::Text) => Ok(Type::Text),
        (Type::Tuple(_) | Type::Null, _) => left.mismatch("a single value"),
        (first, second) if first == second => Ok(first.clone()),
        (first, second) => first
            .common_number(second)
            .ok_or_else(|| format!("`{left}` and `{right}` differ in type")),
    }
}

pub(super) fn binary(operator: &str, left: Term, right: Term) -> Converted<Term> {
    let join = |ty, level, left: &Term, symbol: &str, right: &Term, tighter| {
        // Comparisons do not chain.
        let left = left.at(if level == Level::Comparison {
            tighter
        } else {
            level
        });
        Term::new(ty, level, format!("{left} {symbol} {}", right.at(tighter)))
    };
    let compare = |left, right| {
        join(
            Type::Bool,
            Level::Comparison,
            left,
            operator,
            right,
            Level::OrElse,
        )
    };
    let natural = left.natural && right.natural && operator != "-";
    let term = match operator {
        "&&" if right.text == "true" => return left.condition(),
        "&&" => join(
            Type::Bool,
            Level::And,
            &left.condition()?,
            "and",
            &right.condition()?,
            Level::And,
        ),
        "||" => join(
            Type::Bool,
            Level::Or,
            &left.condition()?,
            "or",
            &right.condition()?,
            Level::Or,
        ),
        "==" | "!=" => {
            let (left, right) = (left.settled(), right.settled());
            common(&left, &right)?;
            return Ok(compare(&left, &right));
        }
        "<" | "<=" | ">" | ">=" => common_number(&left, &right).map(|_| compare(&left, &right))?,
        _ => match (common_number(&left, &right)?, operator) {
            (ty, "/" | "%") if ty.is_integer() && !natural => {
                truncated(ty, operator, &left, &right)
            }
            (ty, "+" | "-") => join(ty, Level::Sum, &left, operator, &right, Level::Product),
            (ty, _) => join(ty, Level::Product, &left, operator, &right, Level::Sign),
        },
    };
    Ok(match term.ty {
        // A spec computes in f64.
        Type::Float => Term::atom(Type::Float, format!("single({term})")),
        _ => term.natural(natural),
    })
}

/// C++ rounds a quotient toward zero, and a spec rounds it down.
fn truncated(ty: Type, operator: &str, left: &Term, right: &Term) -> Term {
    let (a, b) = (left.at(Level::Atom), right.at(Level::Atom));
    let same_sign = match right.natural {
        true => format!("{a} >= 0"),
        false => format!("({a} < 0) == ({b} < 0)"),
    };
    let text = format!("if {same_sign} then {a} {operator} {b} else -(-{a} {operator} {b})");
    Term::new(ty, Level::If, text)
}

pub(super) fn ternary(condition: Term, yes: Term, no: Term) -> Converted<Term> {
    // `x.has_value() ? x.value().data() : nullptr`
    if condition.ty == Type::Given && no.ty == Type::Null && condition.text == yes.text {
        return Ok(Term {
            optional: true,
            ..yes
        });
    }
    if yes.text == "true" && no.text == "false" {
        return Ok(condition);
    }
    let (yes, no) = (yes.settled(), no.settled());
    let text = format!(
        "if {} then {} else {no}",
        condition.at(Level::Or),
        yes.at(Level::Or)
    );
    Ok(Term::new(common(&yes, &no)?, Level::If, text).natural(yes.natural && no.natural))
}
