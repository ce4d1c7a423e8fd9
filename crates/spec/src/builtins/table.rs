//! The functions that every spec can call: their types, and the interpreter's way to them.

use super::*;
use crate::model::{Function, FunctionBody, Kind};

/// An argument of a function, from its value.
macro_rules! argument {
    (Tensor, $value:expr) => {
        $value.tensor()
    };
    (Tensors, $value:expr) => {
        $value.tensors()
    };
    (Int, $value:expr) => {
        $value.int()
    };
    (Float, $value:expr) => {
        $value.float()
    };
    (Bool, $value:expr) => {
        $value.bool()
    };
    (DType, $value:expr) => {
        $value.dtype()
    };
    (Ints, $value:expr) => {
        &$value.ints()
    };
    (Scalar, $value:expr) => {
        $value.clone()
    };
    (Scalars, $value:expr) => {
        $value.clone()
    };
}

/// Each row has the name in a spec, the Rust function, and its types. `[cx]` passes the context.
macro_rules! table {
    ($cx:ident; $($group:ident {
        $($name:literal => $rust:ident $([$context:ident])? ($($takes:ident),*) -> $gives:ident;)*
    })*) => {
        $(const $group: &[Row] = &[
            $(($name, stringify!($rust), &[$(Kind::$takes),*], Kind::$gives)),*
        ];)*

        pub(crate) fn call<'a, T: Operand>(
            function: &str,
            $cx: &Context,
            args: &[Val<'a, T>],
        ) -> Evaluated<Val<'a, T>> {
            let mut args = args.iter();
            let mut next = || args.next().expect("calls are checked for their arguments");
            Ok(match function {
                "len" => Val::Int(next().list_length().unwrap_or(0) as i64),
                $($(stringify!($rust) => {
                    Val::$gives($rust($($context,)? $(argument!($takes, next())),*)?)
                })*)*
                _ => unreachable!("`{function}` is in no table"),
            })
        }
    };
}

type Row = (&'static str, &'static str, &'static [Kind], Kind);

table! {
    cx;
    ON_METADATA {
        "rank" => rank(Tensor) -> Int;
        "shape" => shape(Tensor) -> Ints;
        "numel" => numel(Tensor) -> Int;
        "dtype" => dtype[cx](Tensor) -> DType;
        "dtype" => dtype_of_scalar[cx](Scalar) -> DType;
        "dtype" => dtype_of_scalars[cx](Scalars) -> DType;
        "len" => count_scalars(Scalars) -> Int;
        "contiguous" => contiguous(Tensor) -> Bool;
        "dense_rows" => dense_rows(Tensor) -> Bool;
        "transposed" => transposed(Tensor) -> Bool;
        "tiled" => tiled(Tensor) -> Bool;
        "prod" => prod(Ints) -> Int;
        "min" => min(Int, Int) -> Int;
        "max" => max(Int, Int) -> Int;
        "min" => least_of(Ints) -> Int;
        "max" => greatest_of(Ints) -> Int;
        "sum" => sum_of(Ints) -> Int;
        "sorted" => is_sorted(Ints) -> Bool;
        "span" => span(Ints, Int) -> Int;
        "wrap" => wrap(Int, Int) -> Int;
        "distinct_axes" => distinct_axes(Ints, Int) -> Bool;
        "ones" => ones(Int) -> Ints;
        "broadcast" => broadcast(Ints, Ints) -> Ints;
        "broadcasts" => broadcasts(Ints, Ints) -> Bool;
        "reduce" => reduce(Ints, Ints, Bool) -> Ints;
        "replace" => replace(Ints, Int, Int) -> Ints;
        "range" => range(Int) -> Ints;
        "promote" => promote(DType, DType) -> DType;
        "result_type" => result_type[cx](Tensor, Tensor) -> DType;
        "result_type" => result_type_with_scalar[cx](Tensor, Scalar) -> DType;
        "result_type" => result_type_with_scalars[cx](Tensor, Scalars) -> DType;
        "result_type" => result_type_of_three[cx](Tensor, Tensor, Tensor) -> DType;
        "result_type" => result_type_of[cx](Tensors) -> DType;
        "cann_promote" => cann_promote(DType, DType) -> DType;
        "can_cast" => can_cast(DType, DType) -> Bool;
        "is_complex" => is_complex(DType) -> Bool;
        "is_float" => is_float(DType) -> Bool;
        "is_integer" => is_integer(DType) -> Bool;
        "acl_code" => acl_code(DType) -> Int;
        "number" => number(Scalar) -> Float;
        "ceil" => ceil(Float) -> Int;
        "sqrt" => sqrt(Float) -> Float;
        "single" => single(Float) -> Float;
    }
    ON_VALUES {
        "sum" => sum_of_values(Tensor) -> Int;
        "min" => least_value(Tensor) -> Int;
        "max" => greatest_value(Tensor) -> Int;
        "count" => count_values(Tensor, Int, Int) -> Int;
        "sorted" => values_are_sorted(Tensor) -> Bool;
        "within" => values_are_within(Tensor, Ints) -> Bool;
        "within" => within_or_padding(Tensor, Ints, Int) -> Bool;
        "within" => used_blocks_are_within(Tensor, Int, Ints, Int) -> Bool;
        "upper_triangular" => is_set_above_diagonal(Tensor) -> Bool;
    }
}

const LENGTHS: &[Row] = &[
    ("len", "len", &[Kind::Ints], Kind::Int),
    ("len", "len", &[Kind::Bools], Kind::Int),
    ("len", "len", &[Kind::Floats], Kind::Int),
    ("len", "len", &[Kind::Tensors], Kind::Int),
];

/// These only describe a sample's values. The library draws them.
const FILLS: &[(&str, &[Kind])] = &[
    ("normal", &[Kind::Float, Kind::Float]),
    ("uniform", &[Kind::Float, Kind::Float]),
    ("integers", &[Kind::Int, Kind::Int]),
    ("ends", &[Kind::Int]),
    ("counts", &[Kind::Int]),
    ("positions", &[Kind::Ints]),
    ("distinct", &[Kind::Int]),
    ("distinct", &[Kind::Int, Kind::Int]),
    ("upper_triangular", &[]),
    ("packed_scales", &[Kind::Float, Kind::Float]),
];

pub fn functions() -> Vec<Function> {
    let function = |(name, rust, takes, gives): Row, reads_values| Function {
        name: name.into(),
        takes: takes.into(),
        gives,
        reads_values,
        body: FunctionBody::Builtin(rust),
    };
    let fills = FILLS
        .iter()
        .map(|&(name, takes)| (name, name, takes, Kind::Fill));
    let on_metadata = ON_METADATA.iter().chain(LENGTHS).copied().chain(fills);
    on_metadata
        .map(|row| function(row, false))
        .chain(ON_VALUES.iter().map(|&row| function(row, true)))
        .collect()
}
