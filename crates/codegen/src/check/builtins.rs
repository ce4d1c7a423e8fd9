//! The functions that every spec can call.

use crate::model::Kind::{Bool, DType, Fill, Float, Int, Ints, Scalar, Tensor};
use crate::model::{Function, FunctionBody, Kind};

/// The name in a spec, the name in the library's support module, the parameters and the result.
type Row = (&'static str, &'static str, &'static [Kind], Kind);

const ON_METADATA: &[Row] = &[
    ("rank", "rank", &[Tensor], Int),
    ("shape", "shape", &[Tensor], Ints),
    ("numel", "numel", &[Tensor], Int),
    ("dtype", "dtype", &[Tensor], DType),
    ("contiguous", "contiguous", &[Tensor], Bool),
    ("transposed", "transposed", &[Tensor], Bool),
    ("len", "len", &[Ints], Int),
    ("len", "len", &[Kind::Bools], Int),
    ("len", "len", &[Kind::Floats], Int),
    ("len", "len", &[Kind::Tensors], Int),
    ("prod", "prod", &[Ints], Int),
    ("min", "min", &[Int, Int], Int),
    ("max", "max", &[Int, Int], Int),
    ("wrap", "wrap", &[Int, Int], Int),
    ("ones", "ones", &[Int], Ints),
    ("broadcast", "broadcast", &[Ints, Ints], Ints),
    ("reduce", "reduce", &[Ints, Ints, Bool], Ints),
    ("replace", "replace", &[Ints, Int, Int], Ints),
    ("range", "range", &[Int], Ints),
    ("promote", "promote", &[DType, DType], DType),
    ("result_type", "result_type", &[Tensor, Tensor], DType),
    (
        "result_type",
        "result_type_with_scalar",
        &[Tensor, Scalar],
        DType,
    ),
    ("result_type", "result_type_of_three", &[Tensor; 3], DType),
    ("result_type", "result_type_of", &[Kind::Tensors], DType),
    ("is_float", "is_float", &[DType], Bool),
    ("is_integer", "is_integer", &[DType], Bool),
    ("acl_code", "acl_code", &[DType], Int),
    ("sqrt", "sqrt", &[Float], Float),
    ("single", "single", &[Float], Float),
    ("normal", "normal", &[Float, Float], Fill),
    ("uniform", "uniform", &[Float, Float], Fill),
    ("integers", "integers", &[Int, Int], Fill),
    ("ends", "ends", &[Int], Fill),
    ("positions", "positions", &[Ints], Fill),
];

const ON_VALUES: &[Row] = &[
    ("sum", "sum_of_values", &[Tensor], Int),
    ("min", "least_value", &[Tensor], Int),
    ("max", "greatest_value", &[Tensor], Int),
    ("sorted", "values_are_sorted", &[Tensor], Bool),
    ("within", "values_are_within", &[Tensor, Ints], Bool),
    ("within", "within_or_padding", &[Tensor, Ints, Int], Bool),
];

pub(crate) fn builtins() -> Vec<Function> {
    let rows = ON_METADATA
        .iter()
        .map(|row| (row, false))
        .chain(ON_VALUES.iter().map(|row| (row, true)));
    rows.map(|(&(name, rust, takes, gives), reads_values)| Function {
        name: name.into(),
        takes: takes.into(),
        gives,
        reads_values,
        body: FunctionBody::Builtin(rust),
    })
    .collect()
}
