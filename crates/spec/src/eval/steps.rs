//! The steps that check a scope's arguments and define its names.

use super::Interpreter;
use crate::builtins::{Cause, Evaluated, Operand, Val};
use crate::model::{DTypeLimit, MessagePart, Requirement, Step};

impl<'a, T: Operand> Interpreter<'a, T> {
    /// Applies every rule. Gives a bit for each parameter that is an output and is switched off.
    pub fn check(&mut self) -> Evaluated<u64> {
        let mut masked = 0;
        for step in &self.scope.steps {
            self.step(step)?;
            if let Step::CheckShape { param } = *step
                && self.is_masked(param)?
            {
                masked |= 1 << param;
            }
        }
        Ok(masked)
    }

    pub fn check_dtypes(&mut self, limits: &'static [DTypeLimit]) -> Evaluated<()> {
        for DTypeLimit {
            subject,
            operands,
            choices,
        } in limits
        {
            let mut expected = self.dtypes_on_platform(choices)?;
            let is_refused = |dtype: &_| !expected.contains(dtype);
            let refused = match self.eval(subject)? {
                Val::DType(dtype) => Some(dtype).filter(is_refused),
                tensors => tensors.each().iter().map(T::dtype).find(is_refused),
            };
            if let Some(actual) = refused {
                expected.sort_unstable();
                expected.dedup();
                return Err(Cause::UnsupportedDType {
                    argument: subject.described(),
                    operands,
                    expected,
                    actual,
                }
                .into());
            }
        }
        Ok(())
    }

    pub(super) fn step(&mut self, step: &'static Step) -> Evaluated<()> {
        match step {
            Step::BindType {
                param,
                name,
                choices,
            } => {
                let dtype = self.bind_type(*param, name, choices)?;
                self.define(name, dtype);
            }
            Step::CheckType { param } => self.check_type(*param)?,
            Step::BindLength { param, name } => {
                let length = match self.sample {
                    Some(_) => self.draw_length(*param, name)?,
                    None => self.arg(*param).each().len() as i64,
                };
                self.define(name, Val::Int(length));
            }
            Step::BindDims { param, dims } if self.sample.is_some() => {
                self.draw_dims(*param, dims)?
            }
            Step::BindDims { param, dims } => self.bind_dims(*param, dims)?,
            Step::CheckShape { param } => self.check_shape(*param)?,
            Step::Let { name, value } => {
                let value = self.eval(value)?;
                self.define(name, value);
            }
            Step::Require(requirement) => self.require(requirement)?,
        }
        Ok(())
    }

    fn require(&mut self, requirement: &'static Requirement) -> Evaluated<()> {
        let Requirement { that, on, .. } = requirement;
        let applies = if requirement.unreliable {
            self.cx.checks_unreliable && (on.is_empty() || self.cx.may_be_on(on))
        } else {
            (self.cx.checks_values || !requirement.reads_values)
                && (self.cx.is_own_call || !requirement.own_calls_only)
                && (on.is_empty() || self.cx.is_on(on))
        };
        if !applies || self.holds(that)? {
            return Ok(());
        }
        let message = requirement.message.iter().map(|part| match part {
            MessagePart::Text(text) => Ok(Val::Str(text)),
            MessagePart::Value(expr) => self.eval(expr),
        });
        let message = message.map(|part| part.map(|part| part.to_string()));
        let message = message.collect::<Evaluated<_>>()?;
        let status = requirement.status;
        Err(if requirement.lacked {
            Cause::UnsupportedMode { message }.into()
        } else {
            Cause::Rule { message, status }.into()
        })
    }
}
