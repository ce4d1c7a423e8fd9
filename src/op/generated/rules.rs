//! The forms of the language's builtins that only emitted checks need.

use std::fmt::Write;

use ascend_ops_spec::builtins::{Cause, Evaluated, ShapeMatcher, Tensors, Violation, matchers};

use super::Val;
use crate::Tensor;
use crate::op::Param;

/// A `require` that does not hold. Each `{}` of the message stands for one of `values`.
#[cold]
pub fn broken(message: &str, values: &[Val<'_>]) -> Evaluated<()> {
    Err(Violation::rule(filled(message, values)))
}

/// Likewise, for one that the vendor's operator does not have.
#[cold]
pub fn unsupported(message: &str, values: &[Val<'_>]) -> Evaluated<()> {
    let message = filled(message, values);
    Err(Cause::UnsupportedMode { message }.into())
}

/// A spec's own text has no `{`, since that starts a value.
fn filled(message: &str, values: &[Val<'_>]) -> String {
    let mut texts = message.split("{}");
    let mut filled = texts.next().unwrap_or_default().to_owned();
    for (value, text) in values.iter().zip(texts) {
        _ = write!(filled, "{value}{text}");
    }
    filled
}

/// The tensors of an argument, each after the value of its loop's `counter`.
pub fn each_of<'a>(
    tensors: impl Tensors<'a, Tensor = Tensor>,
    param: &Param,
    counter: Option<&'static str>,
) -> impl Iterator<Item = (i64, ShapeMatcher<'a, Tensor>)> {
    matchers(tensors.each(), param.name, param.declared, counter)
}
