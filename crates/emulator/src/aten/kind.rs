//! The kinds of parameter in the table. Each is a C type, and a function of the same name that
//! gives the operator its value, or `None` for a null that it cannot take.
#![allow(non_snake_case)]

use ascend_ops::op::Number;
use ascend_ops::sys::{aclScalar, aclTensor};

use crate::argument::{Arg, View};

macro_rules! kinds {
    ($($name:ident: $c:ty => $value:ty { $($pattern:pat => $result:expr),* })*) => {$(
        #[doc = concat!("`", stringify!($c), "` in C.")]
        pub(super) type $name = $c;

        pub(super) fn $name(arg: &Arg) -> Option<$value> {
            match arg {
                $($pattern => Some($result),)*
                _ => None,
            }
        }
    )*};
}

kinds! {
    Input: *const aclTensor => &View { Arg::Tensor(view) => view }
    Output: *const aclTensor => &View { Arg::Tensor(view) => view }
    Scalar: *const aclScalar => Number { Arg::Scalar(_, value) => *value }
    MaybeScalar: *const aclScalar => Option<Number> { Arg::Scalar(_, value) => Some(*value), Arg::Null(_) => None }
    Int32: i32 => i64 { Arg::Int(value) => *value }
    Double: f64 => f64 { Arg::Float(value) => *value }
    Bool: bool => bool { Arg::Bool(value) => *value }
}
