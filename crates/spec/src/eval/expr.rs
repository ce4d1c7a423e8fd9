//! Expressions.

use super::Interpreter;
use crate::builtins::{self as rt, Evaluated, List, Operand, Val};
use crate::model::{
    BinaryOp, Expr, ExprKind, Function, FunctionBody, Kind, Literal, Loop, Reducer,
};

impl<'a, T: Operand> Interpreter<'a, T> {
    pub fn eval(&mut self, expr: &'static Expr) -> Evaluated<Val<'a, T>> {
        Ok(match &expr.form {
            ExprKind::Literal(literal) => literal.into(),
            ExprKind::Name(name) => self.look_up(name)?,
            ExprKind::Counter(name) => {
                let running = self.counters.iter().rfind(|(counter, _)| counter == name);
                Val::Int(running.expect("a counter stands only inside its loop").1)
            }
            ExprKind::Reduce(reducer, each, body) => self.reduce(*reducer, each, body)?,
            ExprKind::List(_) if matches!(expr.ty.kind, Kind::DTypes | Kind::Strs) => {
                Val::Deferred(expr)
            }
            ExprKind::Call(..) if expr.ty.kind == Kind::Fill => Val::Deferred(expr),
            ExprKind::List(items) => Val::Ints(self.joined(items)?),
            ExprKind::Splice(list) => self.eval(list)?,
            ExprKind::Not(inner) => Val::Bool(!self.holds(inner)?),
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right)?,
            ExprKind::If(condition, yes, no) => {
                let branch = if self.holds(condition)? { yes } else { no };
                self.eval(branch)?
            }
            ExprKind::Index(list, index) => self.index(list, index)?,
            ExprKind::Slice(list, from, to) => {
                let list = self.eval(list)?.ints();
                let from = from.as_ref().map_or(Ok(0), |from| self.int(from))?;
                let to = to.as_ref().map_or(Ok(i64::MAX), |to| self.int(to))?;
                Val::Ints(match list {
                    List::Borrowed(list) => List::Borrowed(rt::slice(list, from, to)),
                    computed => rt::join(&[rt::slice(&computed, from, to)])?,
                })
            }
            ExprKind::Call(function, args) => self.call(function, args)?,
            ExprKind::Given(inner) => Val::Bool(self.eval(inner)?.is_given()),
            ExprKind::Unwrap(inner) => {
                let value = self.eval(inner)?;
                rt::given(value.is_given().then_some(value), inner.described())?
            }
            ExprKind::Convert(inner) => {
                let value = self.eval(inner)?;
                value.as_kind(expr.ty.kind).unwrap_or(value)
            }
            ExprKind::Unresolved(..) => unreachable!("checking resolves every call"),
        })
    }

    pub fn holds(&mut self, condition: &'static Expr) -> Evaluated<bool> {
        Ok(self.eval(condition)?.bool())
    }

    pub(super) fn int(&mut self, expr: &'static Expr) -> Evaluated<i64> {
        Ok(self.eval(expr)?.int())
    }

    /// An int as a list of one, or a list of ints.
    pub(super) fn part(&mut self, expr: &'static Expr) -> Evaluated<List<'a>> {
        match self.eval(expr)? {
            Val::Int(size) => rt::join(&[&[size]]),
            list => Ok(list.ints()),
        }
    }

    fn joined(&mut self, items: &'static [Expr]) -> Evaluated<List<'a>> {
        let parts = items.iter().map(|item| self.part(item));
        let parts = parts.collect::<Evaluated<Vec<_>>>()?;
        rt::join(&parts.iter().map(|part| &part[..]).collect::<Vec<_>>())
    }

    fn reduce(
        &mut self,
        reducer: Reducer,
        each: &'static Loop,
        body: &'static Expr,
    ) -> Evaluated<Val<'a, T>> {
        let count = self.int(&each.count)?;
        let mut term =
            |index| self.with_counter(Some(&each.counter), index, |this| this.eval(body));
        Ok(match reducer {
            Reducer::All => Val::Bool(rt::all(count, |index| Ok(term(index)?.bool()))?),
            Reducer::Any => Val::Bool(rt::any(count, |index| Ok(term(index)?.bool()))?),
            Reducer::Sum => Val::Int(rt::sum(count, |index| Ok(term(index)?.int()))?),
            Reducer::List => Val::Ints(rt::list(count, |index| Ok(term(index)?.int()))?),
        })
    }

    fn index(&mut self, list: &'static Expr, index: &'static Expr) -> Evaluated<Val<'a, T>> {
        if list.ty.kind.is_per_tensor() {
            let name = list.described();
            let index = self.int(index)?;
            let sizes = rt::index(self.look_up_each(name)?, index, name)?;
            return Ok(match list.ty.kind {
                Kind::Sizes => Val::Int(rt::size(sizes)),
                _ => Val::Ints(sizes.clone()),
            });
        }
        let name = list.described();
        let list = self.eval(list)?;
        let index = self.int(index)?;
        Ok(match list {
            Val::Tensors(list) => Val::Tensor(rt::index(list, index, name)?),
            Val::Floats(list) => Val::Float(*rt::index(list, index, name)?),
            Val::Bools(list) => Val::Bool(*rt::index(list, index, name)?),
            Val::Deferred(list) => self.eval(rt::index(list.parts(), index, name)?)?,
            list => Val::Int(*rt::index(&list.ints(), index, name)?),
        })
    }

    fn binary(
        &mut self,
        operator: BinaryOp,
        left: &'static Expr,
        right: &'static Expr,
    ) -> Evaluated<Val<'a, T>> {
        let left = self.eval(left)?;
        let is_settled = match operator {
            BinaryOp::And => !left.bool(),
            BinaryOp::Or => left.bool(),
            BinaryOp::OrElse => left.is_given(),
            _ => false,
        };
        if is_settled {
            return Ok(left);
        }
        let right = self.eval(right)?;
        Ok(match (operator, &left, &right) {
            (BinaryOp::And | BinaryOp::Or | BinaryOp::OrElse, ..) => right,
            (BinaryOp::Eq, ..) => Val::Bool(left == right),
            (BinaryOp::Ne, ..) => Val::Bool(left != right),
            (BinaryOp::In, ..) => Val::Bool(self.contains(right, left)?),
            (BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge, ..) => {
                Val::Bool(match left {
                    Val::Int(left) => compare(operator, left, right.int()),
                    _ => compare(operator, left.float(), right.float()),
                })
            }
            (_, &Val::Int(left), &Val::Int(right)) => Val::Int(match operator {
                BinaryOp::Add => rt::add(left, right),
                BinaryOp::Sub => rt::sub(left, right),
                BinaryOp::Mul => rt::mul(left, right),
                BinaryOp::Div => rt::div(left, right),
                _ => rt::rem(left, right),
            }?),
            _ => Val::Float(match operator {
                BinaryOp::Add => left.float() + right.float(),
                BinaryOp::Sub => left.float() - right.float(),
                BinaryOp::Mul => left.float() * right.float(),
                BinaryOp::Div => left.float() / right.float(),
                _ => left.float() % right.float(),
            }),
        })
    }

    fn contains(&mut self, list: Val<'a, T>, element: Val<'a, T>) -> Evaluated<bool> {
        Ok(match list {
            Val::Floats(list) => list.contains(&element.float()),
            Val::Bools(list) => list.contains(&element.bool()),
            Val::Deferred(list) => self.values(list.parts())?.contains(&element),
            list => list.ints().contains(&element.int()),
        })
    }

    pub(super) fn values(&mut self, exprs: &'static [Expr]) -> Evaluated<Vec<Val<'a, T>>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    fn call(&mut self, function: &Function, args: &'static [Expr]) -> Evaluated<Val<'a, T>> {
        let args = self.values(args)?;
        if let FunctionBody::Builtin(name) = function.body {
            return rt::call(name, &self.cx, &args);
        }
        let literals = args.into_iter().map(|arg| match arg.to_literal() {
            Some(literal) => Ok(literal),
            None => rt::values(arg.tensor()).map(Literal::Ints),
        });
        let named = self
            .functions
            .iter()
            .find(|(name, _)| *name == function.name);
        let (_, named) = named.expect("each function of a spec is passed with it");
        Ok(match named(&literals.collect::<Evaluated<Vec<_>>>()?) {
            Literal::Int(value) => Val::Int(value),
            Literal::Float(value) => Val::Float(value),
            Literal::Bool(value) => Val::Bool(value),
            Literal::Ints(list) => Val::Ints(rt::join(&[&list])?),
            other => unreachable!("no function gives {other:?}"),
        })
    }
}

fn compare<N: PartialOrd>(operator: BinaryOp, left: N, right: N) -> bool {
    match operator {
        BinaryOp::Lt => left < right,
        BinaryOp::Le => left <= right,
        BinaryOp::Gt => left > right,
        _ => left >= right,
    }
}
