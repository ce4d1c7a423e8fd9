//! C++'s numbers, PyTorch's constants, and the methods of tensors, lists and optionals.

use ascend_ops_dtype::DType;

use crate::Converted;
use crate::term::{Precedence, Term, Type};

pub(super) fn number(text: &str) -> Converted<Term> {
    let unread = || format!("the importer does not read the number `{text}`");
    if text.contains(['.', 'e', 'E']) {
        let (ty, value) = match text.strip_suffix(['f', 'F']) {
            Some(digits) => (Type::Float, digits.parse::<f32>().map(f64::from)),
            None => (Type::Double, text.parse()),
        };
        return Ok(Term::atom(
            ty,
            format!("{:?}", value.map_err(|_| unread())?),
        ));
    }
    let digits = text.trim_end_matches(['l', 'L']);
    // A leading zero makes it octal.
    let value = digits
        .parse::<i64>()
        .ok()
        .filter(|value| value.to_string() == digits);
    let is_int = i32::try_from(value.ok_or_else(unread)?).is_ok() && digits == text;
    Ok(Term::atom(if is_int { Type::Int32 } else { Type::Int64 }, digits).non_negative(true))
}

pub(super) fn constant(name: &str) -> Converted<Term> {
    let scalar_type = name
        .strip_prefix("ScalarType::")
        .or_else(|| name.strip_prefix('k'));
    // `QUInt4x2` is a quantised tensor in C++, and no name for int4.
    let dtype = DType::find(|info| info.torch.map(|torch| torch.scalar_type) == scalar_type)
        .filter(|&dtype| dtype != DType::Int4);
    let (ty, text) = match (name, dtype) {
        (_, Some(dtype)) => (Type::DType, dtype.name()),
        ("true" | "false", _) => (Type::Bool, name),
        ("nullptr", _) => (Type::Null, "none"),
        ("Reduction::None", _) => (Type::Int32, "0"),
        ("Reduction::Mean", _) => (Type::Int32, "1"),
        ("Reduction::Sum", _) => (Type::Int32, "2"),
        _ => {
            return Err(format!(
                "`{name}` is no argument, nor a constant that the importer knows"
            ));
        }
    };
    Ok(Term::atom(ty, text))
}

pub(super) fn method(object: Term, name: &str, args: &[Term]) -> Converted<Term> {
    let unknown = format!("the importer does not know `{object}.{name}(..)`");
    if object.optional {
        return match (name, args) {
            ("has_value", []) => object.condition(),
            // As a condition, an optional flag would mean "is given".
            ("value", []) if object.ty != Type::Bool => Ok(Term {
                optional: false,
                ..object
            }),
            ("value_or", [fallback]) => value_or(object, fallback),
            _ => Err(unknown),
        };
    }
    let count = |text| Term::atom(Type::Int64, text).non_negative(true);
    Ok(match (&object.ty, name, args) {
        (Type::Tensor, "sizes", []) => object.shape()?,
        (Type::Tensor, "scalar_type", []) => object.dtype()?,
        (Type::Tensor, "size", [axis]) => {
            count(format!("shape({object})[{}]", axis.clone().integer()?))
        }
        (Type::Tensor, "dim" | "ndimension", []) => count(format!("rank({object})")),
        (Type::Tensor, "numel", []) => count(format!("numel({object})")),
        // Our tensors have no undefined state: they are given or not.
        (Type::Tensor, "defined", []) => Term::atom(Type::Bool, "true"),
        (Type::Tensors | Type::Ints | Type::Doubles | Type::Bools, "size", []) => {
            count(format!("len({object})"))
        }
        (Type::Ints, "vec", []) => object,
        (Type::Text, "data" | "c_str", []) => object.retyped(Type::Chars),
        _ => return Err(unknown),
    })
}

fn value_or(object: Term, fallback: &Term) -> Converted<Term> {
    let fits = match object.ty {
        Type::Int64 => fallback.ty.is_integer(),
        Type::Double | Type::Scalar if fallback.ty.common_number(&Type::Double).is_some() => true,
        Type::Text => matches!(fallback.ty, Type::Text | Type::Chars),
        _ => fallback.ty == object.ty,
    };
    if !fits || fallback.optional {
        return fallback.mismatch(&format!("a value for `{object}`"));
    }
    let text = format!("{object} ?? {}", fallback.at(Precedence::Sum));
    Ok(Term::new(object.ty, Precedence::OrElse, text))
}
