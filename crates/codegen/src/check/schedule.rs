//! Orders a scope's checks so that every name is defined before it is used.
//!
//! A requirement runs as soon as its names are known, so that it guards what is computed from them.

use std::collections::BTreeMap;

use super::types::Names;
use crate::error::{At, Checked, Fault, one_of};
use crate::model::{
    Expr, Item, Kind, MessagePart, Param, Rank, Requirement, Scope, ShapePattern, Step, TypeChoice,
    names_in,
};

/// A scope as written.
pub(crate) struct Draft {
    pub params: Vec<Param>,
    pub types: BTreeMap<String, (At, Vec<TypeChoice>)>,
    pub lets: Vec<(String, Expr)>,
    pub requirements: Vec<Requirement>,
}

#[derive(Clone, Copy)]
enum Task {
    Require(usize),
    Let(usize),
    Type(usize),
    Dims(usize),
    Shape(usize),
}

struct Scheduler<'a, 'f> {
    draft: Draft,
    names: &'a mut Names<'f>,
    steps: Vec<Step>,
}

/// Checks a scope, and leaves its names in `names`.
pub(crate) fn schedule(draft: Draft, names: &mut Names<'_>) -> Checked<Scope> {
    names.types.extend(
        draft
            .params
            .iter()
            .map(|param| (param.name.clone(), param.ty)),
    );
    let patterned = (0..draft.params.len()).filter(|&param| draft.params[param].pattern.is_some());
    let mut tasks: Vec<_> = (0..draft.requirements.len())
        .map(Task::Require)
        .chain((0..draft.lets.len()).map(Task::Let))
        .chain(
            patterned.flat_map(|param| [Task::Type(param), Task::Dims(param), Task::Shape(param)]),
        )
        .collect();
    let mut this = Scheduler {
        draft,
        names,
        steps: Vec::new(),
    };
    while !tasks.is_empty() {
        let next = tasks
            .iter()
            .position(|task| this.is_ready(*task))
            .ok_or_else(|| this.stuck(&tasks))?;
        this.run(tasks.remove(next))?;
    }
    match this.draft.types.iter().find(|(name, _)| !this.knows(name)) {
        Some((name, (at, _))) => {
            Err(at.fault(format!("expected a tensor whose dtype is `{name}`")))
        }
        None => Ok(Scope {
            params: this.draft.params,
            steps: this.steps,
        }),
    }
}

pub(crate) fn check_shape(names: &Names<'_>, shape: &mut ShapePattern) -> Checked<()> {
    for item in &mut shape.items {
        item.size = names.check_as(&item.size, if item.group { Kind::Ints } else { Kind::Int })?;
        if let Rank::Exactly(rank) = &mut item.rank {
            *rank = names.check_as(rank, Kind::Int)?;
        }
    }
    Ok(())
}

impl Scheduler<'_, '_> {
    fn knows(&self, name: &str) -> bool {
        self.names.types.contains_key(name)
    }

    /// Whether a pattern can define `name`: nothing else does.
    fn is_free(&self, name: &str) -> bool {
        !self.knows(name)
            && !self.draft.types.contains_key(name)
            && !self.draft.lets.iter().any(|(taken, _)| taken == name)
    }

    /// The type variable that this parameter would bind.
    fn unbound_type(&self, param: usize) -> Option<(&String, &Vec<TypeChoice>)> {
        let name = self.draft.params[param]
            .pattern
            .as_ref()?
            .dtype
            .name()
            .filter(|name| !self.knows(name))?;
        self.draft
            .types
            .get_key_value(name)
            .map(|(name, (_, choices))| (name, choices))
    }

    /// The positions in this parameter's shape where a free name first stands.
    fn unbound_dims(&self, param: usize) -> Vec<usize> {
        let param = &self.draft.params[param];
        if param.mask.is_some()
            || param
                .pattern
                .as_ref()
                .is_none_or(|pattern| pattern.shapes.len() > 1)
        {
            return vec![];
        }
        let items = param.items();
        let first = |name| items.iter().position(|item| item.size.name() == Some(name));
        (0..items.len())
            .filter(|&i| {
                items[i]
                    .size
                    .name()
                    .is_some_and(|name| self.is_free(name) && first(name) == Some(i))
            })
            .collect()
    }

    fn open_groups(&self, param: usize) -> Vec<&Item> {
        let items = self
            .unbound_dims(param)
            .into_iter()
            .map(|item| &self.draft.params[param].items()[item]);
        items
            .filter(|item| item.group && item.fixed_rank().is_none())
            .collect()
    }

    fn needs(&self, task: Task) -> Vec<&Expr> {
        match task {
            Task::Require(index) => self.draft.requirements[index].exprs().collect(),
            Task::Let(index) => vec![&self.draft.lets[index].1],
            Task::Type(param) => match self.unbound_type(param) {
                Some((_, choices)) => choices.iter().map(|choice| &choice.dtype).collect(),
                None => self.draft.params[param]
                    .pattern
                    .iter()
                    .map(|pattern| &pattern.dtype)
                    .collect(),
            },
            Task::Dims(param) => {
                let unbound = self.unbound_dims(param);
                let groups = self.draft.params[param]
                    .items()
                    .iter()
                    .enumerate()
                    .filter(|(_, item)| item.group && !unbound.is_empty());
                groups
                    .filter_map(|(i, item)| {
                        if unbound.contains(&i) {
                            item.fixed_rank()
                        } else {
                            Some(&item.size)
                        }
                    })
                    .collect()
            }
            Task::Shape(param) => {
                let param = &self.draft.params[param];
                let shapes = param
                    .pattern
                    .iter()
                    .flat_map(|pattern| &pattern.shapes)
                    .chain(param.mask.iter().flat_map(|mask| &mask.shapes));
                let items = shapes
                    .flat_map(|shape| &shape.items)
                    .flat_map(|item| [Some(&item.size), item.fixed_rank()]);
                items
                    .flatten()
                    .chain(param.mask.iter().map(|mask| &mask.when))
                    .collect()
            }
        }
    }

    fn is_ready(&self, task: Task) -> bool {
        names_in(self.needs(task))
            .iter()
            .all(|name| self.knows(name))
            && !matches!(task, Task::Dims(param) if self.open_groups(param).len() > 1)
    }

    fn run(&mut self, task: Task) -> Checked<()> {
        let step = match task {
            Task::Require(index) => {
                let mut requirement = self.draft.requirements[index].clone();
                requirement.that = self.names.check_as(&requirement.that, Kind::Bool)?;
                for part in &mut requirement.message {
                    if let MessagePart::Value(value) = part {
                        *value = storable(self.names.check(value)?)?;
                    }
                }
                Step::Require(requirement)
            }
            Task::Let(index) => {
                let (name, value) = &self.draft.lets[index];
                let value = storable(self.names.check(value)?)?;
                self.names.types.insert(name.clone(), value.ty);
                Step::Let {
                    name: name.clone(),
                    value,
                }
            }
            Task::Type(param) => self.type_step(param)?,
            Task::Dims(param) => {
                let items = self.unbound_dims(param);
                if items.is_empty() {
                    return Ok(());
                }
                for &item in &items {
                    let item = &self.draft.params[param].items()[item];
                    let kind = if item.group { Kind::Ints } else { Kind::Int };
                    self.names
                        .types
                        .extend(item.size.name().map(|name| (name.to_owned(), kind.into())));
                }
                Step::BindDims { param, items }
            }
            Task::Shape(param) => {
                let Param { pattern, mask, .. } = &mut self.draft.params[param];
                for shape in pattern.iter_mut().flat_map(|pattern| &mut pattern.shapes) {
                    check_shape(self.names, shape)?;
                }
                if let Some(mask) = mask {
                    mask.when = self.names.check_as(&mask.when, Kind::Bool)?;
                    mask.shapes
                        .iter_mut()
                        .try_for_each(|shape| check_shape(self.names, shape))?;
                }
                Step::CheckShape { param }
            }
        };
        self.steps.push(step);
        Ok(())
    }

    fn type_step(&mut self, param: usize) -> Checked<Step> {
        let step = match self.unbound_type(param) {
            None => Step::CheckType { param },
            Some((name, choices)) => {
                let (name, mut choices) = (name.clone(), choices.clone());
                for choice in &mut choices {
                    choice.dtype = self.names.check_as(&choice.dtype, Kind::DType)?;
                }
                self.names.types.insert(name.clone(), Kind::DType.into());
                Step::BindType {
                    param,
                    name,
                    choices,
                }
            }
        };
        if let Some(pattern) = &mut self.draft.params[param].pattern {
            pattern.dtype = self.names.check_as(&pattern.dtype, Kind::DType)?;
        }
        Ok(step)
    }

    /// Why none of `tasks` can run. A misspelt name holds up others, so it is looked for first.
    fn stuck(&self, tasks: &[Task]) -> Fault {
        let bindable: Vec<_> = (0..self.draft.params.len())
            .flat_map(|param| {
                self.unbound_dims(param)
                    .into_iter()
                    .filter_map(move |item| self.draft.params[param].items()[item].size.name())
            })
            .collect();
        let mut unknown = Vec::new();
        for expr in tasks.iter().flat_map(|task| self.needs(*task)) {
            expr.walk(&mut |expr| {
                unknown.extend(
                    expr.name()
                        .filter(|name| !self.knows(name))
                        .map(|name| (name, expr.at)),
                )
            });
        }
        if let Some((name, at)) = unknown
            .iter()
            .find(|(name, _)| self.is_free(name) && !bindable.contains(name))
        {
            let known = self
                .names
                .types
                .keys()
                .chain(self.draft.types.keys())
                .chain(self.draft.lets.iter().map(|(name, _)| name));
            let known: std::collections::BTreeSet<_> = known.collect();
            return at.fault(format!(
                "expected a dtype or {}, found `{name}`",
                one_of(known)
            ));
        }
        let ambiguous =
            (0..self.draft.params.len()).find_map(|param| self.open_groups(param).get(1).copied());
        match (ambiguous, unknown.first()) {
            (Some(item), _) => item.size.at.fault(format!(
                "expected one group of unknown rank in a shape; give `*{0}` a rank, as in `*{0}{{2}}`, or let another argument fix it",
                item.text
            )),
            (None, Some((name, at))) => at.fault(format!("expected `{name}` to be known here, but it depends on itself or nothing binds it")),
            (None, None) => unreachable!("a task that is not ready has an unknown name or two open groups"),
        }
    }
}

fn storable(value: Expr) -> Checked<Expr> {
    match value.ty.kind {
        Kind::None | Kind::Fill | Kind::DTypes => Err(value.at.fault(format!(
            "expected a number, a shape, a dtype or a condition, found {}",
            value.ty
        ))),
        _ => Ok(value),
    }
}
