//! Reads the lists under `types`.

use super::platforms;
use super::scope::Level;
use crate::error::Checked;
use crate::model::DType::{self, *};
use crate::model::{Expr, ExprKind, Literal, Platforms, TypeChoice};
use crate::syntax::expression;
use crate::yaml::Node;

/// The commonest dtype of each comes first, since samples start with it.
const SETS: &[(&str, &[DType])] = &[
    ("floats", &[F32, F16, BF16, F64]),
    ("integers", &[I32, I64, I16, I8, U8]),
    ("wide_unsigned", &[U16, U32, U64]),
    ("float8s", &[F8E4M3, F8E5M2]),
    ("complex", &[Complex64, Complex128]),
];

/// `[f16, bf16]`, or at the C level `{all: [i8], 950: [f8e4m3]}`. A name that the spec
/// `defines` is no set.
pub(super) fn choices(
    node: &Node,
    level: Level,
    defines: &dyn Fn(&str) -> bool,
) -> Checked<Vec<TypeChoice>> {
    let lists = match level {
        Level::Public => vec![(Platforms::default(), node)],
        Level::Entry => platforms::keyed(node)?,
    };
    if !lists.iter().any(|(on, _)| on.is_all()) {
        return Err(node
            .at
            .fault("expected `all`, with the dtypes that every chip takes"));
    }
    let mut choices = Vec::new();
    for (on, list) in lists {
        let dtypes = listed(list, defines)?.into_iter();
        choices.extend(dtypes.map(|dtype| TypeChoice { dtype, on }));
    }
    Ok(choices)
}

/// `[floats, not f64, i32]`.
fn listed(list: &Node, defines: &dyn Fn(&str) -> bool) -> Checked<Vec<Expr>> {
    let mut dtypes = Vec::new();
    for item in list.list()? {
        let written = expression(item)?;
        let ExprKind::Not(excluded) = &written.form else {
            dtypes.extend(members(&written, defines));
            continue;
        };
        for excluded in members(excluded, defines) {
            let unwanted = excluded.literal_dtype();
            let is_excluded =
                |dtype: &Expr| unwanted.is_some() && dtype.literal_dtype() == unwanted;
            if !dtypes.iter().any(is_excluded) {
                return Err(excluded
                    .at
                    .fault("expected after `not` a dtype that the list has before it"));
            }
            dtypes.retain(|dtype| !is_excluded(dtype));
        }
    }
    if dtypes.is_empty() {
        return Err(list.at.fault("expected at least one dtype"));
    }
    Ok(dtypes)
}

/// The dtypes of a set, or else what is written.
fn members(written: &Expr, defines: &dyn Fn(&str) -> bool) -> Vec<Expr> {
    let set = SETS
        .iter()
        .find(|(name, _)| written.name() == Some(name) && !defines(name));
    let member = |&dtype| Expr::new(written.at, ExprKind::Literal(Literal::DType(dtype)));
    match set {
        Some((_, dtypes)) => dtypes.iter().map(member).collect(),
        None => vec![written.clone()],
    }
}
