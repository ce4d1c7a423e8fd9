//! Runs the interpreter beside an operator's generated checks.

use std::cell::Cell;

use ascend_ops::op::generated::{Code, CodeParts, Context, Evaluated};
use ascend_ops::op::{Operator, Plan, Value};

thread_local! {
    /// A check is a plain function, which is not told whose it is.
    static CHECKED: Cell<Option<&'static Operator>> = const { Cell::new(None) };
}

/// A copy of `original` that is checked both ways.
pub(crate) fn operator(original: &'static Operator) -> Operator {
    CHECKED.set(Some(original));
    let parts = CodeParts {
        check: Some(check_both_ways),
        ..*original.code
    };
    Operator {
        backward: None,
        // SAFETY: the new check gives what the spec's own does.
        code: unsafe { Code::new(parts) },
        ..*original
    }
}

fn check_both_ways(cx: &Context, args: &[Value<'_>], plan: &mut Plan) -> Evaluated<()> {
    let operator = CHECKED.get().expect("the copy was made on this thread");
    let mut interpreted_plan = plan.clone();
    let interpreted = operator.check_interpreted(cx, args, &mut interpreted_plan);
    let generated = operator.code.check.expect("it is compiled")(cx, args, plan);
    assert_eq!(
        format!("{:?}", generated.as_ref().map(|()| plan)),
        format!("{:?}", interpreted.map(|()| interpreted_plan)),
        "generated code, on the left, and the interpreter differ"
    );
    generated
}
