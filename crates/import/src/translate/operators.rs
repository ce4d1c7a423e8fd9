//! C++'s operators and casts.

use crate::Converted;
use crate::term::{Precedence, Term, Type};

pub(super) fn cast(ty: &str, value: Term) -> Converted<Term> {
    let is_number = value.ty.common_number(&Type::Double).is_some() && !value.optional;
    Ok(match ty {
        "int64_t" => value.integer()?.retyped(Type::Int64),
        "int32_t" | "int" => value.integer()?.retyped(Type::Int32),
        "double" if is_number && value.ty.is_integer() => Term::new(
            Type::Double,
            Precedence::Product,
            format!("{} * 1.0", value.at(Precedence::Product)),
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
        let text = format!("not {}", value.condition()?.at(Precedence::Not));
        return Ok(Term::new(Type::Bool, Precedence::Not, text));
    }
    let ty = common_number(&value, &value)?;
    Ok(Term::new(
        ty,
        Precedence::Sign,
        format!("-{}", value.at(Precedence::Atom)),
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
    let join = |ty, precedence, left: &Term, symbol: &str, right: &Term, tighter| {
        // Comparisons do not chain.
        let left = left.at(if precedence == Precedence::Comparison {
            tighter
        } else {
            precedence
        });
        Term::new(
            ty,
            precedence,
            format!("{left} {symbol} {}", right.at(tighter)),
        )
    };
    let compare = |left, right| {
        join(
            Type::Bool,
            Precedence::Comparison,
            left,
            operator,
            right,
            Precedence::OrElse,
        )
    };
    let non_negative = left.non_negative && right.non_negative && operator != "-";
    let term = match operator {
        "&&" if right.text == "true" => return left.condition(),
        "&&" => join(
            Type::Bool,
            Precedence::And,
            &left.condition()?,
            "and",
            &right.condition()?,
            Precedence::And,
        ),
        "||" => join(
            Type::Bool,
            Precedence::Or,
            &left.condition()?,
            "or",
            &right.condition()?,
            Precedence::Or,
        ),
        "==" | "!=" => {
            let left = left.into_value();
            let right = right.into_value();
            common(&left, &right)?;
            return Ok(compare(&left, &right));
        }
        "<" | "<=" | ">" | ">=" => common_number(&left, &right).map(|_| compare(&left, &right))?,
        _ => match (common_number(&left, &right)?, operator) {
            (ty, "/" | "%") if ty.is_integer() && !non_negative => {
                truncated(ty, operator, &left, &right)
            }
            (ty, "+" | "-") => join(
                ty,
                Precedence::Sum,
                &left,
                operator,
                &right,
                Precedence::Product,
            ),
            (ty, _) => join(
                ty,
                Precedence::Product,
                &left,
                operator,
                &right,
                Precedence::Sign,
            ),
        },
    };
    Ok(match term.ty {
        // A spec computes in f64.
        Type::Float => Term::atom(Type::Float, format!("single({term})")),
        _ => term.non_negative(non_negative),
    })
}

/// C++ rounds a quotient toward zero, and a spec rounds it down.
fn truncated(ty: Type, operator: &str, left: &Term, right: &Term) -> Term {
    let a = left.at(Precedence::Atom);
    let b = right.at(Precedence::Atom);
    let same_sign = if right.non_negative {
        format!("{a} >= 0")
    } else {
        format!("({a} < 0) == ({b} < 0)")
    };
    let text = format!("if {same_sign} then {a} {operator} {b} else -(-{a} {operator} {b})");
    Term::new(ty, Precedence::If, text)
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
    let yes = yes.into_value();
    let no = no.into_value();
    let text = format!(
        "if {} then {} else {no}",
        condition.at(Precedence::Or),
        yes.at(Precedence::Or)
    );
    Ok(Term::new(common(&yes, &no)?, Precedence::If, text)
        .non_negative(yes.non_negative && no.non_negative))
}
