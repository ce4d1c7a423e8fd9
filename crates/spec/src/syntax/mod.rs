//! The text inside a spec's scalars: expressions, shape patterns and declarations.

mod declaration;
mod expr;
mod tokens;

pub(crate) use declaration::{Declaration, declaration, shapes};
pub(crate) use expr::{expression, guarded, message};
