//! Operators by name.

use crate::op::Operator;

/// A set of operators, to which a downstream crate can add its own.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    operators: Vec<&'static Operator>,
}

impl Registry {
    /// The operators of this library: those of [`ops`](crate::ops), then of [`aten`](crate::aten).
    pub fn builtin() -> Self {
        let operators = [crate::ops::ALL, crate::aten::ALL].concat();
        Self { operators }
    }

    /// Adds `operators`, such as a downstream crate's `ops::ALL`. One replaces an earlier one of
    /// its id, with or without `npu_`, so that a later release of this library cannot displace it.
    /// It also replaces every overload of the core operator whose name it has.
    #[must_use]
    pub fn with(mut self, operators: &[&'static Operator]) -> Self {
        for own in operators.iter().filter(|own| own.group().is_none()) {
            self.operators.retain(|known| {
                let is_named_so = |name| same_name(known.name, name);
                known.group().is_none() || !(is_named_so(own.name) || is_named_so(own.module))
            });
        }
        let earlier = self.operators.len();
        for &operator in operators {
            let known = &self.operators;
            let same_id = known.iter().position(|known| known.id == operator.id);
            let namesake = || {
                let is_namesake = |known: &&Operator| {
                    same_name(known.id, operator.id)
                        && operators.iter().all(|new| new.id != known.id)
                };
                known[..earlier].iter().position(is_namesake)
            };
            match same_id.or_else(namesake) {
                Some(position) => self.operators[position] = operator,
                None => self.operators.push(operator),
            }
        }
        self
    }

    /// Every operator, in the order in which they were added.
    pub fn operators(&self) -> &[&'static Operator] {
        &self.operators
    }

    /// The operator with this id or Rust module name, in any letter case, with or without `npu_`.
    ///
    /// ```
    /// use ascend_ops::op::Registry;
    ///
    /// let registry = Registry::builtin();
    /// assert_eq!(registry.get("RMS_norm").map(|op| op.id), Some("npu_rms_norm"));
    /// ```
    pub fn get(&self, name: &str) -> Option<&'static Operator> {
        let latest_first = || self.operators.iter().rev().copied();
        latest_first().find(|op| op.id == name).or_else(|| {
            latest_first().find(|op| same_name(op.id, name) || same_name(op.module, name))
        })
    }

    /// Every overload of the operator called `name`, or else the one that [`get`](Self::get) finds.
    pub fn overloads(&self, name: &str) -> Vec<&'static Operator> {
        let overloads: Vec<_> = self
            .operators
            .iter()
            .copied()
            .filter(|op| same_name(op.name, name))
            .collect();
        if overloads.is_empty() {
            self.get(name).into_iter().collect()
        } else {
            overloads
        }
    }

    /// The operator whose gradients `backward` gives.
    pub fn forward_of(&self, backward: &Operator) -> Option<&'static Operator> {
        let find = |is_it: &dyn Fn(&Operator) -> bool| {
            let mut operators = self.operators.iter().copied();
            operators.find(|op| op.backward.is_some_and(|link| is_it(link.op)))
        };
        // Two crates may each have a backward operator of this id.
        let generated = backward.code.original();
        find(&|op| std::ptr::eq(op, generated)).or_else(|| find(&|op| op.id == backward.id))
    }
}

fn same_name(first: &str, second: &str) -> bool {
    let [first, second] = [first, second].map(str::to_ascii_lowercase);
    first.trim_start_matches("npu_") == second.trim_start_matches("npu_")
}
