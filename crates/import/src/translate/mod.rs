//! From C++ expressions to a spec's.

mod leaves;
mod operators;

use std::collections::BTreeMap;

use crate::Converted;
use crate::cpp::{self, Expr};
use crate::helpers;
use crate::schema::{Argument, identifier};
use crate::term::{Precedence, Term, Type, quoted};

/// Some forms repeat an operand, so nesting them could double the text at each level.
const MAX_TEXT: usize = 4000;

/// What an entry's C++ can name, and what translating it has added to the spec.
#[derive(Default)]
pub(crate) struct Scope {
    names: BTreeMap<String, Term>,
    /// The lists whose default is empty.
    empty_by_default: Vec<String>,
    /// How many conditions the expression at hand stands under.
    conditions: usize,
    pub lets: Vec<(String, String)>,
    /// Conditions, with their messages.
    pub requirements: Vec<(String, String)>,
    pub warnings: Vec<String>,
}

impl Scope {
    pub fn new<'a>(args: impl IntoIterator<Item = &'a Argument>) -> Converted<Self> {
        let mut scope = Self::default();
        for arg in args {
            scope.define(&arg.name, arg.term())?;
            if arg.default.as_deref() == Some("[]") {
                scope.empty_by_default.push(arg.name.clone());
            }
        }
        Ok(scope)
    }

    pub fn get(&self, name: &str) -> Option<&Term> {
        self.names.get(name)
    }

    pub fn define(&mut self, name: &str, term: Term) -> Converted<()> {
        match self.names.insert(identifier(name)?.to_owned(), term) {
            Some(_) => Err(format!("`{name}` is defined twice")),
            None => Ok(()),
        }
    }

    /// One of `new_params`. A constant, or a second name for something, needs no `let`.
    pub fn define_local(&mut self, name: &str, code: &str) -> Converted<()> {
        let mut term = self.translate(&cpp::parse(code)?)?.into_value();
        let is_plain = term.precedence >= Precedence::Sign && !term.text.contains(['(', '[']);
        if !is_plain && !matches!(term.ty, Type::Tuple(_)) {
            self.lets.push((
                name.to_owned(),
                std::mem::replace(&mut term.text, name.to_owned()),
            ));
            term.precedence = Precedence::Atom;
        }
        self.define(name, term)
    }

    pub fn require(&mut self, that: String, message: String) {
        add_once(&mut self.requirements, (that, message));
    }

    pub fn translate(&mut self, expr: &Expr<'_>) -> Converted<Term> {
        let term = match expr {
            Expr::Number(text) => leaves::number(text)?,
            Expr::Text(text) => Term::atom(Type::Chars, quoted(text)?),
            Expr::Name(name) => self
                .get(name)
                .cloned()
                .map_or_else(|| leaves::constant(name), Ok)?,
            Expr::Braces(items) => braces(self.each(items)?)?,
            Expr::Call(name, args) => self.call(name, args)?,
            Expr::Method(object, name, args) => {
                leaves::method(self.translate(object)?, name, &self.each(args)?)?
            }
            Expr::Index(list, index) => {
                let list = self.translate(list)?;
                let index = self.translate(index)?.integer()?;
                self.index(list, &index)?
            }
            Expr::Cast(ty, value) => operators::cast(ty, self.translate(value)?)?,
            Expr::Unary(operator, value) => operators::unary(operator, self.translate(value)?)?,
            Expr::Binary(operator, left, right) => {
                let left = self.translate(left)?;
                let right = match *operator {
                    "&&" | "||" => self.conditional(right)?,
                    _ => self.translate(right)?,
                };
                operators::binary(operator, left, right)?
            }
            Expr::Ternary(condition, yes, no) => {
                let condition = self.translate(condition)?.condition()?;
                operators::ternary(condition, self.conditional(yes)?, self.conditional(no)?)?
            }
        };
        if term.text.len() > MAX_TEXT {
            Err(format!(
                "it would take more than {MAX_TEXT} characters in a spec"
            ))
        } else {
            Ok(term)
        }
    }

    /// An expression that only some calls evaluate.
    pub fn conditional(&mut self, expr: &Expr<'_>) -> Converted<Term> {
        self.conditions += 1;
        let term = self.translate(expr);
        self.conditions -= 1;
        term
    }

    fn each(&mut self, exprs: &[Expr<'_>]) -> Converted<Vec<Term>> {
        exprs
            .iter()
            .map(|expr| Ok(self.translate(expr)?.into_value()))
            .collect()
    }

    fn call(&mut self, name: &str, args: &[Expr<'_>]) -> Converted<Term> {
        helpers::ensure_known(name)?;
        let args = match args {
            [Expr::Braces(tensors)] if name == "result_type" => tensors,
            _ => args,
        };
        let (term, requirement) = helpers::call(name, &self.each(args)?)?;
        if let Some((that, message)) = requirement {
            if self.conditions > 0 {
                return Err(format!(
                    "`{name}` checks its argument, and only some calls reach it"
                ));
            }
            self.require(that, message);
        }
        Ok(term)
    }

    fn index(&mut self, list: Term, index: &Term) -> Converted<Term> {
        let element = match &list.ty {
            _ if list.optional => return list.mismatch("a list"),
            Type::Tuple(shapes) => {
                let shape = index
                    .text
                    .parse()
                    .ok()
                    .and_then(|index: usize| shapes.get(index));
                return shape
                    .cloned()
                    .ok_or_else(|| format!("`{list}` has no result {index}"));
            }
            Type::Tensors => Type::Tensor,
            Type::Ints => Type::Int64,
            Type::Doubles => Type::Double,
            Type::Bools => Type::Bool,
            _ => return list.mismatch("a list"),
        };
        let text = format!("{}[{index}]", list.at(Precedence::Atom));
        if self.empty_by_default.contains(&list.text) {
            let warning = format!(
                "it reads `{text}`, but the default of `{list}` is empty: a call that reads past the end gets an error"
            );
            add_once(&mut self.warnings, warning);
        }
        Ok(Term::atom(element, text))
    }
}

fn braces(items: Vec<Term>) -> Converted<Term> {
    let sizes = items.into_iter().map(|item| Ok(item.integer()?.text));
    let sizes = sizes.collect::<Converted<Vec<_>>>()?;
    Ok(Term::atom(Type::Ints, format!("[{}]", sizes.join(", "))))
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
