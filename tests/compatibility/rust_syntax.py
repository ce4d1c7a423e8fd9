"""Writes the types and generics of rustdoc's JSON as Rust that another crate can compile."""

from dataclasses import dataclass, replace
from typing import Any

Json = Any

# Where a foreign item is not `std::<its first module>::Name` or `<its crate>::Name`.
FOREIGN = {"clap_builder": "clap", "serde_core": "serde"}
PRELUDE = {
    *("AsMut", "AsRef", "Box", "Clone", "Copy", "Default", "Eq", "Fn", "FnMut", "FnOnce", "From"),
    *("Into", "IntoIterator", "Iterator", "Option", "Ord", "PartialEq", "PartialOrd", "Result"),
    *("Send", "Sized", "String", "Sync", "TryFrom", "Unpin", "Vec"),
}


class Hidden(Exception):
    """A type or a trait has no public path, so no program can name it."""


def tagged(value: Json) -> tuple[str, Json]:
    """The variant and the contents of one of rustdoc's enums."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def angled(parts: list[str]) -> str:
    return f"<{', '.join(parts)}>" if parts else ""


@dataclass(frozen=True)
class Syntax:
    """The names in one crate's JSON."""

    # By id, the path at which each item is defined, which may lead through private modules.
    defined: dict[str, Json]
    # From that path to a public one, for every crate of ours. A crate's own name is a path too.
    public: dict[tuple[str, ...], str]
    self_type: str = "Self"
    elided: str = "'_"

    def name(self, item_id: int) -> str:
        if str(item_id) not in self.defined:
            raise Hidden
        path = tuple(self.defined[str(item_id)]["path"])
        if path in self.public:
            return self.public[path]
        crate, module, name = path[0], path[1], path[-1]
        if (crate,) in self.public:
            raise Hidden
        if crate not in ("core", "alloc", "std"):
            return f"{FOREIGN.get(crate, crate)}::{name}"
        is_alias = self.defined[str(item_id)]["kind"] == "type_alias"
        return name if name in PRELUDE and not is_alias else f"std::{module}::{name}"

    def lifetime(self, name: str | None) -> str:
        return self.elided if name in (None, "'_") else str(name)

    def path(self, path: Json, constraints: tuple[str, ...] = ()) -> str:
        name = self.name(path["id"])
        kind, args = tagged(path["args"] or {"angle_bracketed": {"args": [], "constraints": []}})
        if kind == "parenthesized":
            return name + self.call(args["inputs"], args["output"])
        given = [self.argument(argument) for argument in args["args"]]
        for constraint in args["constraints"]:
            bound_to = self.type(constraint["binding"]["equality"]["type"])
            given.append(f"{constraint['name']} = {bound_to}")
        return name + angled([*given, *constraints])

    def argument(self, argument: Json) -> str:
        kind, value = tagged(argument)
        if kind == "lifetime":
            return self.lifetime(value)
        return str(value["expr"]) if kind == "const" else self.type(value)

    def call(self, inputs: list[Json], output: Json) -> str:
        """The parentheses of a function type, whose elided lifetimes are its own."""
        inner = replace(self, elided="'_")
        return f"({', '.join(map(inner.type, inputs))}){inner.output(output)}"

    def output(self, output: Json) -> str:
        return f" -> {self.type(output)}" if output else ""

    def type(self, type_: Json) -> str:
        match tagged(type_):
            case "generic", "Self":
                return self.self_type
            case "primitive", "never":
                return "!"
            case "generic" | "primitive", name:
                return str(name)
            case "resolved_path", path:
                return self.path(path)
            case "borrowed_ref", to:
                lifetime = f"{self.lifetime(to['lifetime'])} ".removeprefix("'_ ")
                return f"&{lifetime}{'mut ' * to['is_mutable']}{self.pointee(to['type'])}"
            case "raw_pointer", to:
                return f"*{'mut' if to['is_mutable'] else 'const'} {self.pointee(to['type'])}"
            case "slice", element:
                return f"[{self.type(element)}]"
            case "array", array:
                return f"[{self.type(array['type'])}; {array['len']}]"
            case "tuple", members:
                return f"({', '.join(map(self.type, members))}{',' * (len(members) == 1)})"
            case "impl_trait", bounds:
                return f"impl {self.bounds(bounds)}"
            case "dyn_trait", dyn:
                traits = [self.binder(t) + self.path(t["trait"]) for t in dyn["traits"]]
                return "dyn " + " + ".join(filter(None, [*traits, dyn["lifetime"]]))
            case "function_pointer", pointer:
                header, signature = pointer["header"], pointer["sig"]
                abi = "" if header["abi"] == "Rust" else 'extern "C" '
                call = self.call([type_ for _, type_ in signature["inputs"]], signature["output"])
                return f"{self.binder(pointer)}{'unsafe ' * header['is_unsafe']}{abi}fn{call}"
            case "qualified_path", path:
                owner = self.type(path["self_type"])
                return f"<{owner} as {self.path(path['trait'])}>::{path['name']}"
        raise NotImplementedError(f"a type of a new kind: {type_}")

    def pointee(self, type_: Json) -> str:
        text = self.type(type_)
        return f"({text})" if text.startswith(("dyn ", "impl ")) else text

    def binder(self, owner: Json) -> str:
        names = [parameter["name"] for parameter in owner["generic_params"]]
        return f"for{angled(names)} " if names else ""

    def bounds(self, bounds: list[Json]) -> str:
        written = []
        for kind, bound in map(tagged, bounds):
            if kind == "trait_bound":
                maybe = "?" * (bound["modifier"] == "maybe")
                written.append(self.binder(bound) + maybe + self.path(bound["trait"]))
            elif kind == "outlives":
                written.append(bound)
        return " + ".join(written)

    def declare(self, *generics: Json) -> tuple[str, str]:
        """One parameter list and one `where` clause for all of these."""
        lifetimes, others, clauses = [], [], []
        for name, kind, details in (entry for g in generics for entry in parameters(g)):
            if kind == "lifetime":
                lifetimes.append(f"{name}: {' + '.join(details['outlives'])}".removesuffix(": "))
            elif kind == "const":
                others.append(f"const {name}: {self.type(details['type'])}")
            else:
                others.append(f"{name}: {self.bounds(details['bounds'])}".removesuffix(": "))
        for kind, clause in (tagged(c) for g in generics for c in g["where_predicates"]):
            if kind == "lifetime_predicate":
                clauses.append(f"{clause['lifetime']}: {' + '.join(clause['outlives'])}")
            else:
                subject = self.binder(clause) + self.type(clause["type"])
                clauses.append(f"{subject}: {self.bounds(clause['bounds'])}")
        return angled(lifetimes + others), f" where {', '.join(clauses)}" if clauses else ""


def parameters(generics: Json) -> list[tuple[str, str, Json]]:
    """The name, kind and details of each, without those that stand for an `impl Trait`."""
    every = [(parameter["name"], *tagged(parameter["kind"])) for parameter in generics["params"]]
    return [entry for entry in every if not entry[2].get("is_synthetic")]
