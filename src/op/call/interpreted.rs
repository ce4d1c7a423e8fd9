//! An operator's checks and the plan of its outputs, from its model alone.

use crate::op::generated::{Context, Evaluated};
use crate::op::{Operator, OutputState, Plan, Value};

impl Operator {
    /// Does what the check that is generated from the same spec does.
    #[doc(hidden)]
    pub fn check_interpreted(
        &self,
        cx: &Context,
        args: &[Value<'_>],
        plan: &mut Plan,
    ) -> Evaluated<()> {
        let spec = self.model();
        let mut call = self.code.model.interpret(&spec.scope, *cx, args)?;
        call.check()?;
        // The interpreter has widened the dtypes already.
        let as_is = Context::default();
        let mut has_slices = false;
        for (position, output) in spec.outputs.iter().enumerate() {
            if let Some(arg) = self.outputs[position].in_place {
                plan.in_place(position, args[arg].tensors());
                continue;
            }
            for found in call.infer(output)? {
                let dtype = found.dtype;
                let sizes = &found.sizes[..];
                match found.state {
                    OutputState::Masked => plan.masked(&as_is, position, dtype, sizes)?,
                    OutputState::Absent => plan.absent(&as_is, position, dtype),
                    _ => plan.live(&as_is, position, dtype, &[sizes], &output.name)?,
                }
            }
            // How many slices there are is a result even if each is empty.
            has_slices |= output.bounded.is_some() && plan.has_slices(position);
        }
        let is_empty = !plan.has_elements() && !has_slices;
        let idle = spec.idle.as_ref();
        plan.idle_if(is_empty || idle.map_or(Ok(false), |idle| call.holds(idle))?);
        Ok(())
    }
}
