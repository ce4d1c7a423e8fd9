//! What a sample call of a forward operator is made of.

use super::arguments::{Arguments, grouped};
use super::fill::draw;
use crate::op::{Operator, SampleInput, Settings, Value};
use crate::{Device, Result, Tensor};

#[derive(Clone, Debug, Default)]
pub(super) struct Sample {
    /// The mode of its size.
    pub mode: Option<&'static str>,
    /// Named dimensions, attributes, and whether an optional tensor is passed. A later one wins.
    pub settings: Vec<(&'static str, Value<'static>)>,
    /// Settings that contradict each other, so that no one draw fits them all. Each changes the
    /// tensors that it can on its own.
    pub conflicting: Settings,
    pub choices: Vec<(&'static str, usize)>,
    /// The positions of the optional tensors that are passed, unless a setting says otherwise.
    pub given: Vec<usize>,
    /// A dimension that is set to zero.
    pub emptied: Option<&'static str>,
}

impl Sample {
    fn setting(&self, name: &str) -> Option<Value<'static>> {
        let last = self.settings.iter().rfind(|(set, _)| *set == name);
        last.map(|(_, value)| *value)
    }

    /// Whether the tensor argument at `position` is passed, if it has a shape in this call.
    fn passes(&self, op: &Operator, position: usize) -> bool {
        let param = &op.args[position];
        match self.setting(param.name) {
            _ if !param.optional => true,
            Some(Value::Bool(is_passed)) => is_passed,
            _ => self.given.contains(&position),
        }
    }

    fn attributes(&self, op: &Operator, then: Settings) -> Vec<Value<'static>> {
        let mut attributes = op.defaults();
        for &(name, value) in self.settings.iter().chain(then) {
            if let Some(position) = op.position(name)
                && !op.args[position].kind.holds_tensors()
            {
                attributes[position] = value;
            }
        }
        attributes
    }

    /// The tensors that are passed, in the order of the arguments and of each list.
    pub fn inputs(&self, op: &Operator) -> Result<Vec<SampleInput>> {
        let emptied_group: Vec<i64>;
        let mut sizes = self.settings.clone();
        if let Some(name) = self.emptied {
            sizes.push(match self.setting(name) {
                Some(Value::Ints([_, rest @ ..])) => {
                    emptied_group = [&[0], rest].concat();
                    (name, Value::Ints(&emptied_group))
                }
                _ => (name, Value::Int(0)),
            });
        }
        // A shape may depend on which other tensors are passed.
        for (position, param) in op.args.iter().enumerate() {
            if param.kind.holds_tensors() && !self.passes(op, position) {
                sizes.push((param.name, Value::Bool(false)));
            }
        }
        let attributes = self.attributes(op, &[]);
        let mut inputs = op.sample_inputs(&attributes, &sizes, &self.choices)?;
        let consistent = inputs.clone();
        for &setting in self.conflicting {
            let sizes = [sizes.as_slice(), &[setting]].concat();
            let changed = op.sample_inputs(&attributes, &sizes, &self.choices);
            for after in changed.unwrap_or_default() {
                let place = |input: &SampleInput| (input.position, input.index);
                if let Ok(at) = consistent.binary_search_by_key(&place(&after), place)
                    && after.shape != consistent[at].shape
                {
                    inputs[at] = after;
                }
            }
        }
        inputs.retain(|input| self.passes(op, input.position));
        Ok(inputs)
    }

    /// The call on the host.
    pub fn draw(&self, op: &Operator, seed: u64) -> Result<Arguments> {
        self.arguments(op, |input| draw(input, seed))
    }

    /// The call with as little data as the operator's checks need.
    pub fn for_checks(&self, op: &Operator) -> Result<Arguments> {
        if !op.reads_values {
            return self.without_data(op);
        }
        // Values are checked only if every tensor is on the host.
        self.arguments(op, |input| {
            if op.code.values_read.contains(&input.position) {
                draw(input, 0)
            } else {
                Tensor::zeros(&Device::cpu(), input.dtype, &input.shape)
            }
        })
    }

    pub fn without_data(&self, op: &Operator) -> Result<Arguments> {
        self.arguments(op, |input| Tensor::meta(input.dtype, &input.shape))
    }

    fn arguments(
        &self,
        op: &Operator,
        make: impl Fn(&SampleInput) -> Result<Tensor>,
    ) -> Result<Arguments> {
        let mut tensors = vec![Vec::new(); op.args.len()];
        for input in self.inputs(op)? {
            tensors[input.position].push(make(&input)?);
        }
        let each = op.args.iter().zip(tensors);
        let grouped = each.map(|(param, tensors)| grouped(param, tensors));
        let attributes = self.attributes(op, self.conflicting);
        Ok(Arguments::new(attributes, grouped.collect()))
    }

    /// The arguments that are not at their defaults, such as `x=bf16[3, 8] epsilon=0.5`. Samples
    /// that differ have different descriptions.
    pub fn describe(&self, op: &Operator) -> Result<String> {
        let arguments = self.without_data(op)?;
        let each = op.args.iter().zip(arguments.values()).zip(op.defaults());
        let changed = each.filter_map(|((param, value), default)| {
            let value = describe(value);
            (value != describe(default)).then(|| format!("{}={value}", param.name))
        });
        Ok(changed.collect::<Vec<_>>().join(" "))
    }
}

fn describe(value: Value<'_>) -> String {
    match value {
        Value::Tensors(tensors) => {
            let types: Vec<_> = tensors.iter().map(|one| describe(one.into())).collect();
            let runs = types.chunk_by(PartialEq::eq).map(|run| match run {
                [only] => only.clone(),
                _ => format!("{} x {}", run.len(), run[0]),
            });
            format!("[{}]", runs.collect::<Vec<_>>().join(", "))
        }
        // Bare, these would read as no value, or as several.
        Value::Str(text) if matches!(text, "" | "none") || text.contains(char::is_whitespace) => {
            format!("{text:?}")
        }
        _ => value.to_string(),
    }
}
