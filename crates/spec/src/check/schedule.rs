//! Orders a scope's checks so that every name is defined before it is used.
//!
//! A requirement runs as soon as its names are known, so that it guards what is computed from them.
//! What reads a tensor's elements waits for the checks of dtypes and shapes that can precede it.

use std::collections::{BTreeMap, BTreeSet};

use super::types::{Names, coerce, unknown_name};
use crate::error::{Checked, Fault, Location};
use crate::model::{
    Expr, ExprKind, Item, Kind, MessagePart, Param, Pattern, Rank, Requirement, Scope,
    ShapePattern, Step, TypeChoice, names_in,
};

/// A scope as written.
pub(crate) struct Draft {
    pub params: Vec<Param>,
    pub types: BTreeMap<String, (Location, Vec<TypeChoice>)>,
    pub lets: Vec<(String, Expr)>,
    pub requirements: Vec<Requirement>,
}

#[derive(Clone, Copy)]
enum Task {
    Require(usize),
    Let(usize),
    Length(usize),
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
        .chain(patterned.flat_map(|param| {
            [Task::Length, Task::Type, Task::Dims, Task::Shape].map(|task| task(param))
        }))
        .collect();
    let mut scheduler = Scheduler {
        draft,
        names,
        steps: Vec::new(),
    };
    while !tasks.is_empty() {
        let mut ready = (0..tasks.len()).filter(|&task| scheduler.is_ready(tasks[task]));
        let next = ready
            .clone()
            .find(|&task| !scheduler.reads_values(tasks[task]));
        let next = next
            .or_else(|| ready.next())
            .ok_or_else(|| scheduler.stuck(&tasks))?;
        scheduler.run(tasks.remove(next))?;
    }
    match scheduler
        .draft
        .types
        .iter()
        .find(|(name, _)| !scheduler.knows(name))
    {
        Some((name, (at, _))) => {
            Err(at.fault(format!("expected a tensor whose dtype is `{name}`")))
        }
        None => Ok(Scope {
            params: scheduler.draft.params,
            steps: scheduler.steps,
        }),
    }
}

/// Types all of a pattern but its dtype.
pub(crate) fn check_shapes(names: &Names<'_>, pattern: &mut Pattern) -> Checked<()> {
    if let Some(each) = &mut pattern.each {
        *each = names.check_loop(each)?;
    }
    let mut shapes = pattern.shapes.iter_mut();
    shapes.try_for_each(|shape| check_shape(names, shape))
}

fn check_shape(names: &Names<'_>, shape: &mut ShapePattern) -> Checked<()> {
    if let Some(guard) = &mut shape.guard {
        *guard = names.check_as(guard, Kind::Bool)?;
    }
    for item in &mut shape.items {
        let size = names.check(&item.size)?;
        if !item.group && size.ty.kind == Kind::Ints {
            let text = &item.text;
            let message = format!("expected `*{text}`, since `{text}` is several sizes");
            return Err(size.at.fault(message));
        }
        item.size = coerce(size, if item.group { Kind::Ints } else { Kind::Int })?;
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

    /// The free name that a list's length would define.
    fn unbound_length(&self, param: usize) -> Option<&str> {
        let each = self.draft.params[param].pattern.as_ref()?.each.as_ref()?;
        each.count.name().filter(|name| self.is_free(name))
    }

    /// The shapes that can define dimensions. Where only a fit tells shapes apart, none can.
    fn binding_shapes(&self, param: usize) -> &[ShapePattern] {
        match &self.draft.params[param] {
            Param {
                pattern: Some(pattern),
                mask: None,
                ..
            } if pattern.shapes.len() == 1 || pattern.is_guarded() => &pattern.shapes,
            _ => &[],
        }
    }

    /// Whether this is where a free name first stands in `shape`.
    fn would_bind(&self, shape: &ShapePattern, position: usize) -> bool {
        let before = &shape.items[..position];
        let name = shape.items[position].dimension();
        name.is_some_and(|name| self.is_free(name))
            && !before.iter().any(|item| item.dimension() == name)
    }

    fn unbound_items<'s>(&'s self, shape: &'s ShapePattern) -> impl Iterator<Item = &'s Item> {
        let positions = (0..shape.items.len()).filter(|&position| self.would_bind(shape, position));
        positions.map(|position| &shape.items[position])
    }

    /// A second group of unknown rank in one shape.
    fn ambiguous_group(&self, param: usize) -> Option<&Item> {
        self.binding_shapes(param).iter().find_map(|shape| {
            let is_open = |item: &&Item| item.group && item.fixed_rank().is_none();
            self.unbound_items(shape).filter(is_open).nth(1)
        })
    }

    /// What must be known before a parameter's dimensions can be bound.
    fn needs_to_bind(&self, param: usize) -> Vec<&Expr> {
        let shapes = self.binding_shapes(param);
        if shapes
            .iter()
            .all(|shape| self.unbound_items(shape).next().is_none())
        {
            return vec![];
        }
        let mut needs = Vec::new();
        for shape in shapes {
            needs.extend(&shape.guard);
            for (position, item) in shape
                .items
                .iter()
                .enumerate()
                .filter(|(_, item)| item.group)
            {
                if self.would_bind(shape, position) {
                    needs.extend(item.fixed_rank())
                } else {
                    needs.push(&item.size)
                }
            }
        }
        needs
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
            Task::Length(_) => vec![],
            Task::Dims(param) => self.needs_to_bind(param),
            Task::Shape(param) => {
                let param = &self.draft.params[param];
                let masked = param.mask.iter().flat_map(|mask| &mask.shapes);
                let guards = masked.clone().filter_map(|shape| shape.guard.as_ref());
                let items = param
                    .pattern
                    .iter()
                    .flat_map(Pattern::items)
                    .chain(masked.flat_map(|shape| &shape.items));
                items
                    .flat_map(|item| [Some(&item.size), item.fixed_rank()])
                    .flatten()
                    .chain(param.pattern.iter().flat_map(Pattern::shape_exprs))
                    .chain(guards)
                    .chain(param.mask.iter().map(|mask| &mask.when))
                    .collect()
            }
        }
    }

    fn is_ready(&self, task: Task) -> bool {
        names_in(self.needs(task))
            .iter()
            .all(|name| self.knows(name))
            && !matches!(task, Task::Dims(param) if self.ambiguous_group(param).is_some())
    }

    /// For a task that is ready.
    fn reads_values(&self, task: Task) -> bool {
        let reads = |expr| self.names.check(expr).is_ok_and(|expr| expr.reads_values());
        self.needs(task).into_iter().any(reads)
    }

    fn run(&mut self, task: Task) -> Checked<()> {
        let step = match task {
            Task::Require(index) => {
                let mut requirement = self.draft.requirements[index].clone();
                requirement.that = self.names.check_as(&requirement.that, Kind::Bool)?;
                requirement.reads_values = requirement.that.reads_values();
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
            Task::Length(param) => {
                let Some(name) = self.unbound_length(param).map(str::to_owned) else {
                    return Ok(());
                };
                self.names.types.insert(name.clone(), Kind::Int.into());
                Step::BindLength { param, name }
            }
            Task::Dims(param) => match self.bind_dims(param)? {
                dims if dims.is_empty() => return Ok(()),
                dims => Step::BindDims { param, dims },
            },
            Task::Shape(param) => {
                let Param { pattern, mask, .. } = &mut self.draft.params[param];
                if let Some(pattern) = pattern {
                    check_shapes(self.names, pattern)?;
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

    /// Marks the items that define dimensions, and gives those.
    fn bind_dims(&mut self, param: usize) -> Checked<Vec<(String, Kind)>> {
        let mut dims = Vec::<(String, Kind)>::new();
        let mut marks = Vec::new();
        for (index, shape) in self.binding_shapes(param).iter().enumerate() {
            for (position, item) in shape.items.iter().enumerate() {
                let Some(name) = item
                    .dimension()
                    .filter(|_| self.would_bind(shape, position))
                else {
                    continue;
                };
                let kind = match (&item.size.form, item.group) {
                    (ExprKind::Index(..), false) => Kind::Sizes,
                    (ExprKind::Index(..), true) => Kind::Shapes,
                    (_, false) => Kind::Int,
                    (_, true) => Kind::Ints,
                };
                let slot = dims.iter().position(|(known, _)| known == name);
                let slot = slot.unwrap_or_else(|| {
                    dims.push((name.to_owned(), kind));
                    dims.len() - 1
                });
                if dims[slot].1 != kind {
                    return Err(item.size.at.fault(format!(
                        "expected `{name}` to be written as in the shape before"
                    )));
                }
                marks.push((index, position, slot));
            }
        }
        if let Some(pattern) = &mut self.draft.params[param].pattern {
            for (shape, item, slot) in marks {
                pattern.shapes[shape].items[item].binds = Some(slot);
            }
        }
        let types = dims
            .iter()
            .map(|(name, kind)| (name.clone(), (*kind).into()));
        self.names.types.extend(types);
        Ok(dims)
    }

    fn type_step(&mut self, param: usize) -> Checked<Step> {
        let step = match self.unbound_type(param) {
            None if self.draft.params[param].mixed => {
                let message = "expected a `mixed` list to be the first with its dtype variable";
                return Err(self.draft.params[param].at.fault(message));
            }
            None => Step::CheckType { param },
            Some((name, choices)) => {
                let name = name.clone();
                let mut choices = choices.clone();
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
            .flat_map(|param| self.binding_shapes(param))
            .flat_map(|shape| self.unbound_items(shape))
            .filter_map(Item::dimension)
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
            let known: BTreeSet<_> = known.collect();
            return unknown_name(name, *at, known);
        }
        let ambiguous = (0..self.draft.params.len()).find_map(|param| self.ambiguous_group(param));
        match (ambiguous, unknown.first()) {
            (Some(item), _) => item.size.at.fault(format!(
                "expected one group of unknown rank in a shape; give `*{0}` a rank, \
     as in `*{0}{{2}}`, or let another argument fix it",
                item.text
            )),
            (None, Some((name, at))) => at.fault(format!(
                "expected `{name}` to be known here, but it depends on itself or nothing binds it"
            )),
            (None, None) => {
                unreachable!("a task that is not ready has an unknown name or two open groups")
            }
        }
    }
}

fn storable(value: Expr) -> Checked<Expr> {
    match value.ty.kind {
        Kind::None | Kind::Fill | Kind::DTypes | Kind::Strs => Err(value.at.fault(format!(
            "expected a number, a shape, a dtype or a condition, found {}",
            value.ty
        ))),
        _ => Ok(value),
    }
}
