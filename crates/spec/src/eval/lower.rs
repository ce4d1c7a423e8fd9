//! From a call of the operator to the arguments of a C entry point.

use super::Interpreter;
use crate::builtins::{Evaluated, Operand, Val, Violation, either};
use crate::model::{
    BinaryOp, Bound, EntryPoint, Expr, ExprKind, Literal, Place, SeenAs, Spec, Step,
};

/// What a C parameter gets. It is the same for all calls that differ only in their tensors' values.
#[derive(Clone, Debug, PartialEq)]
pub enum Passed {
    Constant(Literal),
    /// What is at a place, as it is.
    Whole(Place),
    /// The tensor there, as a list of one.
    Listed(Place),
    /// One tensor of the list there.
    Element(Place, usize),
    /// The tensor there, with these sizes.
    View(Place, Vec<i64>),
}

impl<'a, T: Operand> Interpreter<'a, T> {
    /// Lets expressions name the outputs. It comes before anything is evaluated.
    pub fn define_outputs(
        &mut self,
        spec: &'static Spec,
        outputs: impl IntoIterator<Item = Val<'a, T>>,
    ) {
        for (output, value) in spec.outputs.iter().zip(outputs) {
            self.define(&output.name, value);
        }
    }

    /// Whether `entry` can express the call.
    pub fn applies(&mut self, entry: &'static EntryPoint) -> Evaluated<bool> {
        for (on, when) in &entry.when {
            if (on.is_all() || self.cx.is_on(&[*on])) && !self.holds(when)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// One for each C parameter.
    pub fn lower(&mut self, entry: &'static EntryPoint) -> Evaluated<Vec<Passed>> {
        for workaround in &entry.workarounds {
            if self.cx.may_be_on(&workaround.on) && self.holds(&workaround.when)? {
                return workaround
                    .values
                    .iter()
                    .map(|bound| self.pass(bound))
                    .collect();
            }
        }
        let bindings = entry.bindings.iter();
        bindings.map(|binding| self.pass(&binding.value)).collect()
    }

    pub fn pass(&mut self, bound: &'static Bound) -> Evaluated<Passed> {
        let (place, seen_as) = match bound {
            Bound::Constant(literal) => return Ok(Passed::Constant(literal.clone())),
            Bound::Computed(expr) => return self.computed(expr),
            Bound::Mapped(arg, pairs) => return self.mapped(*arg, pairs),
            // Through its declaration, so that an empty list is null where it means "absent".
            Bound::Arg(position, _) if !self.arg(*position).is_given() => {
                return Ok(Passed::Constant(Literal::None));
            }
            Bound::Arg(position, seen_as) => (Place::Arg(*position), seen_as),
            Bound::Output(position, seen_as) => (Place::Output(*position), seen_as),
        };
        Ok(match seen_as {
            SeenAs::Itself => Passed::Whole(place),
            SeenAs::View(sizes) => Passed::View(place, self.eval(sizes)?.ints().to_vec()),
            SeenAs::List => Passed::Listed(place),
        })
    }

    fn mapped(&self, arg: usize, pairs: &'static [(Literal, Literal)]) -> Evaluated<Passed> {
        let given = self.arg(arg);
        let default = self.scope.params[arg].default.as_ref();
        let as_default = || {
            let pair = pairs.iter().find(|(value, _)| Some(value) == default);
            pair.filter(|_| !given.is_given())
        };
        let pair = pairs.iter().find(|(value, _)| given == value.into());
        if let Some((_, code)) = pair.or_else(as_default) {
            return Ok(Passed::Constant(code.clone()));
        }
        let values: Vec<Val<'_, T>> = pairs.iter().map(|(value, _)| value.into()).collect();
        let name = &self.scope.params[arg].name;
        Err(Violation::rule(format!(
            "`{name}` must be {}, got {given}",
            either(&values)
        )))
    }

    fn computed(&mut self, expr: &'static Expr) -> Evaluated<Passed> {
        match self.eval(expr)?.to_literal() {
            Some(literal) => Ok(Passed::Constant(literal)),
            None => self.source_of(expr),
        }
    }

    /// Where the tensor or list that `expr` has given comes from. No expression makes one.
    ///
    /// Its address would not tell: this call may pass one tensor twice, and a later one not.
    fn source_of(&mut self, expr: &'static Expr) -> Evaluated<Passed> {
        let chosen = match &expr.form {
            ExprKind::Name(name) => match self.scope.definition(name) {
                Some(Step::Let { value, .. }) => value,
                _ => return Ok(Passed::Whole(self.place_of(name))),
            },
            ExprKind::Unwrap(inner) => inner,
            ExprKind::If(condition, yes, _) if self.holds(condition)? => yes,
            ExprKind::Binary(BinaryOp::OrElse, left, _) if self.eval(left)?.is_given() => left,
            ExprKind::If(_, _, other) | ExprKind::Binary(BinaryOp::OrElse, _, other) => other,
            ExprKind::Index(list, index) => {
                let Passed::Whole(place) = self.source_of(list)? else {
                    unreachable!("a list of tensors is no element of another")
                };
                let length = self.eval(list)?.each().len() as i64;
                let index = self.int(index)?.rem_euclid(length);
                return Ok(Passed::Element(place, index as usize));
            }
            _ => unreachable!("no other form gives a tensor"),
        };
        self.source_of(chosen)
    }

    fn place_of(&self, name: &str) -> Place {
        let position = self.names.iter().position(|(known, _)| *known == name);
        let position = position.expect("arguments and outputs come first among the names");
        match position.checked_sub(self.scope.params.len()) {
            Some(output) => Place::Output(output),
            None => Place::Arg(position),
        }
    }
}
