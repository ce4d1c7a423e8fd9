//! One entry as the parts of a spec.

use crate::Converted;
use crate::call::Call;
use crate::cpp::{self, Expr};
use crate::draft::{Draft, Mask, Output};
use crate::entry::{GenOpapi, ResultRule};
use crate::schema::{Argument, Form, Schema};
use crate::term::{Precedence, Term, Type};
use crate::translate::Scope;

/// More than a spec takes.
const MAX_NAMES: usize = 256;

/// `inherited` is the `out` variant that the `gen_opapi` belongs to, if it is not the entry's own.
pub(crate) fn convert<'a>(
    schema: &'a Schema,
    gen_opapi: &GenOpapi,
    inherited: Option<&'a Schema>,
) -> Converted<Draft<'a>> {
    if gen_opapi.locals.len() + gen_opapi.results.len() > MAX_NAMES {
        return Err(format!(
            "it has more than {MAX_NAMES} results and `new_params`"
        ));
    }
    match (schema.form(), inherited) {
        (Form::Functional, _) => {
            if gen_opapi.results.len() != schema.returns {
                let described = gen_opapi.results.len();
                let returns = schema.returns;
                return Err(format!(
                    "it describes {described} results, but returns {returns}"
                ));
            }
            let results: Vec<_> = gen_opapi.results.iter().collect();
            allocating(schema, gen_opapi, &results)
        }
        (Form::InPlace, None) => writing(schema, schema, gen_opapi),
        (_, Some(out)) => writing(schema, out, gen_opapi),
        // One that says all about its results can allocate them too.
        (Form::Out, None) => {
            let rules = outs(schema).map(|out| rule_for(gen_opapi, out));
            let complete = rules.collect::<Option<Vec<_>>>();
            let complete = complete.filter(|rules| rules.len() == gen_opapi.results.len());
            let allocates = complete.and_then(|rules| allocating(schema, gen_opapi, &rules).ok());
            allocates.map_or_else(|| writing(schema, schema, gen_opapi), Ok)
        }
    }
}

fn outs(schema: &Schema) -> impl Iterator<Item = &Argument> {
    schema.args.iter().filter(|arg| arg.is_out())
}

fn rule_for<'a>(gen_opapi: &'a GenOpapi, out: &Argument) -> Option<&'a ResultRule> {
    gen_opapi.results.iter().find(|rule| rule.name == out.name)
}

/// An operator that makes its results.
fn allocating<'a>(
    schema: &'a Schema,
    gen_opapi: &GenOpapi,
    results: &[&ResultRule],
) -> Converted<Draft<'a>> {
    let args: Vec<_> = schema.args.iter().filter(|arg| !arg.is_out()).collect();
    if results.is_empty() && !args.iter().any(|arg| arg.mutated) {
        return Err("it has no result and changes no argument, and a spec needs an output".into());
    }
    let mut scope = Scope::new(args.iter().copied())?;
    define_locals(&mut scope, gen_opapi)?;
    let outputs = results.iter().map(|rule| output(&mut scope, rule));
    let outputs = outputs.collect::<Converted<Vec<_>>>()?;
    for rule in results {
        scope.define(&rule.name, Term::atom(Type::Tensor, &rule.name))?;
    }
    let mut implied: Vec<_> = schema.args.iter().map(|arg| arg.name.as_str()).collect();
    if schema.form() == Form::Functional {
        implied.extend(results.iter().map(|rule| rule.name.as_str()));
    }
    let call = call(gen_opapi, implied, &scope)?;
    Ok(Draft {
        schema,
        args,
        outputs,
        call,
        scope,
    })
}

/// An operator that writes its arguments, by the `gen_opapi` of `owner`: itself, or the `out` variant
/// that it calls with its first argument as the result.
fn writing<'a>(schema: &'a Schema, owner: &Schema, gen_opapi: &GenOpapi) -> Converted<Draft<'a>> {
    let mut scope = Scope::new(&schema.args)?;
    if schema.form() == Form::InPlace {
        for out in outs(owner) {
            scope.define(&out.name, schema.args[0].term())?;
        }
    }
    define_locals(&mut scope, gen_opapi)?;
    // op-plugin ignores the size and the dtype in an in-place entry's own `gen_opapi`.
    for rule in gen_opapi
        .results
        .iter()
        .filter(|_| owner.form() == Form::Out)
    {
        let is_out = outs(owner).any(|out| out.name == rule.name);
        let tensor = scope.get(&rule.name).filter(|_| is_out).cloned();
        let tensor = tensor.ok_or_else(|| format!("`{}` is no `out` argument", rule.name))?;
        require_rule(&mut scope, &tensor, rule)?;
    }
    let implied = owner.args.iter().map(|arg| arg.name.as_str()).collect();
    let call = call(gen_opapi, implied, &scope)?;
    Ok(Draft {
        schema,
        args: schema.args.iter().collect(),
        outputs: vec![],
        call,
        scope,
    })
}

fn define_locals(scope: &mut Scope, gen_opapi: &GenOpapi) -> Converted<()> {
    gen_opapi.locals.iter().try_for_each(|(name, code)| {
        scope
            .define_local(name, code)
            .map_err(|reason| format!("`new_params.{name}`: {reason}"))
    })
}

fn call(gen_opapi: &GenOpapi, implied: Vec<&str>, scope: &Scope) -> Converted<Call> {
    let exec = gen_opapi.exec.as_ref().ok_or("it has no `exec`")?;
    Call::parse(exec, implied, scope).map_err(|reason| format!("`exec`: {reason}"))
}

/// Reads the C++ under one key of a result.
fn field<T>(
    rule: &ResultRule,
    key: &str,
    code: Option<&String>,
    read: impl FnOnce(&Expr<'_>) -> Converted<T>,
) -> Converted<T> {
    let code = code.ok_or_else(|| format!("`{}` has no `{key}`", rule.name))?;
    let value = cpp::parse(code).and_then(|expr| read(&expr));
    value.map_err(|reason| format!("`{}.{key}`: {reason}", rule.name))
}

fn output(scope: &mut Scope, rule: &ResultRule) -> Converted<Output> {
    let (shape, mask) = field(rule, "size", rule.size.as_ref(), |size| {
        masked_shape(scope, size)
    })?;
    let dtype = field(rule, "dtype", rule.dtype.as_ref(), |dtype| {
        scope.translate(dtype)?.dtype()
    })?;
    Ok(Output {
        name: rule.name.clone(),
        dtype,
        shape,
        mask,
    })
}

/// `mask[i] ? shape : {}` switches an output off. Under any other condition a rank-0 result is a
/// real one, such as a loss that was reduced.
fn masked_shape(scope: &mut Scope, size: &Expr<'_>) -> Converted<(Term, Option<Mask>)> {
    if let Expr::Ternary(condition, yes, no) = size
        && matches!(**condition, Expr::Index(..))
    {
        let when = scope.translate(condition)?;
        let otherwise = scope.conditional(no)?;
        if when.ty == Type::Bool && matches!(otherwise.text.as_str(), "[]" | "[0]") {
            let mask = Mask {
                when: when.text,
                otherwise: otherwise.text,
            };
            return Ok((scope.conditional(yes)?.shape()?, Some(mask)));
        }
    }
    Ok((scope.translate(size)?.shape()?, None))
}

/// op-plugin resizes a result of the wrong shape. We never do, so the caller must get it right.
fn require_rule(scope: &mut Scope, tensor: &Term, rule: &ResultRule) -> Converted<()> {
    type Property = fn(Term) -> Converted<Term>;
    let properties: [(_, _, Property); 2] = [
        ("size", &rule.size, Term::shape),
        ("dtype", &rule.dtype, Term::dtype),
    ];
    for (key, code, of) in properties.into_iter().filter(|(_, code, _)| code.is_some()) {
        let wanted = field(rule, key, code.as_ref(), |expr| of(scope.translate(expr)?))?;
        let actual = of(tensor.clone())?;
        if actual.text != wanted.text {
            let that = format!("{actual} == {}", wanted.at(Precedence::OrElse));
            scope.require(
                that,
                format!("`{tensor}` must have the {key} {{{wanted}}}, got {{{actual}}}"),
            );
        }
    }
    Ok(())
}
