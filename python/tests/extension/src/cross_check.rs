//! Runs the interpreter beside an operator's generated checks.

use std::cell::Cell;

use ascend_ops::op::generated::{Code, CodeParts, Context, Evaluated};
use ascend_ops::op::{Operator, OutputState, Plan, Value};
use ascend_ops_spec::eval::Interpreter;

thread_local! {
    /// A check is a plain function, which is not told whose it is.
    static CHECKED: Cell<Option<&'static Operator>> = const { Cell::new(None) };
}

/// A copy of `original` that is checked both ways.
pub(crate) fn operator(original: &'static Operator) -> Operator {
    CHECKED.set(Some(original));
    let parts = CodeParts {
        check: check_both_ways,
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
    let interpreted = interpret(operator, cx, args, &mut interpreted_plan);
    let generated = (operator.code.check)(cx, args, plan);
    assert_eq!(
        format!("{:?}", generated.as_ref().map(|()| plan)),
        format!("{:?}", interpreted.map(|()| interpreted_plan)),
        "generated code, on the left, and the interpreter differ"
    );
    generated
}

fn interpret(
    operator: &Operator,
    cx: &Context,
    args: &[Value<'_>],
    plan: &mut Plan,
) -> Evaluated<()> {
    let (spec, functions) = (operator.model(), operator.code.model.functions);
    let values = args.iter().map(|&arg| arg.into());
    let mut call = Interpreter::new(&spec.scope, functions, *cx, values)?;
    call.check()?;
    // The interpreter has widened the dtypes already.
    let as_is = Context::default();
    for (position, output) in spec.outputs.iter().enumerate() {
        for (index, found) in call.infer(output)?.into_iter().enumerate() {
            let (dtype, sizes) = (found.dtype, &found.sizes[..]);
            match (found.state, operator.outputs[position].in_place) {
                (OutputState::InPlace, Some(arg)) => {
                    plan.in_place(position, &args[arg].tensors()[index..=index]);
                }
                (OutputState::Masked, _) => plan.masked(&as_is, position, dtype, sizes)?,
                (OutputState::Absent, _) => plan.absent(&as_is, position, dtype),
                _ => plan.live(&as_is, position, dtype, &[sizes], &output.name)?,
            }
        }
    }
    let idle = spec.idle.as_ref();
    plan.idle_if(!plan.has_elements() || idle.map_or(Ok(false), |idle| call.holds(idle))?);
    Ok(())
}
