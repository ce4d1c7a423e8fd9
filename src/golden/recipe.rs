//! What a sample call of a forward operator is made of.

use super::Arguments;
use super::fill::draw;
use crate::op::{Kind, Operator, SampleInput, Settings, Value};
use crate::{Result, Tensor};

#[derive(Clone, Debug, Default)]
pub(super) struct Recipe {
    /// Named dimensions, and attributes. A later one wins.
    pub settings: Vec<(&'static str, Value<'static>)>,
    /// Settings that contradict each other, so that no one draw fits them all. Each changes the
    /// tensors that it can on its own.
    pub spoilt: Settings,
    pub choices: Vec<(&'static str, usize)>,
    /// The positions of the optional tensors that are passed.
    pub given: Vec<usize>,
    /// A dimension that is set to zero.
    pub emptied: Option<&'static str>,
}

impl Recipe {
    fn attributes(&self, op: &Operator, then: Settings) -> Vec<Value<'static>> {
        let mut attributes = op.defaults();
        for &(name, value) in self.settings.iter().chain(then) {
            if let Some(position) = op
                .position(name)
                .filter(|&position| op.args[position].kind != Kind::Tensor)
            {
                attributes[position] = value;
            }
        }
        attributes
    }

    /// The tensors that are passed.
    pub fn inputs(&self, op: &Operator) -> Result<Vec<SampleInput>> {
        let setting = |name| {
            self.settings
                .iter()
                .rev()
                .find(|(set, _)| *set == name)
                .map(|(_, value)| *value)
        };
        let emptied_group: Vec<i64>;
        let mut sizes = self.settings.clone();
        if let Some(name) = self.emptied {
            sizes.push(match setting(name) {
                Some(Value::Ints([_, rest @ ..])) => {
                    emptied_group = [&[0], rest].concat();
                    (name, Value::Ints(&emptied_group))
                }
                _ => (name, Value::Int(0)),
            });
        }
        let attributes = self.attributes(op, &[]);
        let mut inputs = op.sample_inputs(&attributes, &sizes, &self.choices)?;
        let unspoilt = inputs.clone();
        for &setting in self.spoilt {
            let changed = op.sample_inputs(
                &attributes,
                &[sizes.as_slice(), &[setting]].concat(),
                &self.choices,
            );
            for ((input, before), after) in inputs
                .iter_mut()
                .zip(&unspoilt)
                .zip(changed.unwrap_or_default())
            {
                if after.shape != before.shape {
                    *input = after;
                }
            }
        }
        inputs.retain(|input| {
            !op.args[input.position].optional || self.given.contains(&input.position)
        });
        Ok(inputs)
    }

    /// The call on the host.
    pub fn draw(&self, op: &Operator, seed: u64) -> Result<Arguments> {
        self.arguments(op, |input| draw(input, seed))
    }

    /// The call with as little data as the operator's checks need.
    pub fn sketch(&self, op: &Operator) -> Result<Arguments> {
        if op.reads_values {
            self.draw(op, 0)
        } else {
            self.without_data(op)
        }
    }

    pub fn without_data(&self, op: &Operator) -> Result<Arguments> {
        self.arguments(op, |input| Tensor::meta(input.dtype, &input.shape))
    }

    fn arguments(
        &self,
        op: &Operator,
        make: impl Fn(&SampleInput) -> Result<Tensor>,
    ) -> Result<Arguments> {
        let mut tensors = vec![None; op.args.len()];
        for input in self.inputs(op)? {
            tensors[input.position] = Some(make(&input)?);
        }
        Ok(Arguments {
            attributes: self.attributes(op, self.spoilt),
            tensors,
        })
    }

    /// The arguments that are not at their defaults, such as `x=bf16[3, 8] epsilon=0.5`.
    pub fn describe(&self, op: &Operator) -> Result<String> {
        let arguments = self.without_data(op)?;
        let written = op.args.iter().zip(arguments.values()).zip(op.defaults());
        let written = written
            .map(|((param, value), default)| (param.name, value.to_string(), default.to_string()));
        let changed = written
            .filter(|(_, value, default)| value != default)
            .map(|(name, value, _)| format!("{name}={value}"));
        Ok(changed.collect::<Vec<_>>().join(" "))
    }
}
