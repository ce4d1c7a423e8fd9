"""Writes a Rust program that uses every documented item of some crates, in each way that it can.

The compiler then judges a later release: the program stops compiling if an item, a signature, a
field, a variant or a trait impl is lost, and not if one is added or moved behind a re-export.
"""

import contextlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rust_syntax import Hidden, Json, Syntax, angled, parameters, tagged

# Stable rustdoc writes JSON only with these. The program that comes of it needs neither.
RUSTDOC_ENVIRONMENT = {"RUSTC_BOOTSTRAP": "1"}
RUSTDOC_FLAGS = ["-Zunstable-options", "--output-format=json"]

# No program on stable Rust can depend on these.
UNUSABLE_TRAITS = {"Drop", "Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"}
NO_GENERICS: Json = {"params": [], "where_predicates": []}
SELF_LIFETIME: Json = {
    "params": [{"name": "'this", "kind": {"lifetime": {"outlives": []}}}],
    "where_predicates": [],
}


class Crate:
    def __init__(self, file: Path, public: dict[tuple[str, ...], str]) -> None:
        document = json.loads(file.read_text())
        self.index = document["index"]
        self.syntax = Syntax(document["paths"], public)
        root = self.index[str(document["root"])]
        public[(root["name"],)] = root["name"]
        self.exports = sorted(set(self.walk(root, root["name"])), key=lambda e: (e[0], e[1] or 0))
        self.items: dict[int, str] = {}
        for path, item_id in sorted(self.exports, key=lambda export: export[0].count("::")):
            if str(item_id) in self.index and item_id not in self.items:
                self.items[item_id] = path
                public[tuple(document["paths"][str(item_id)]["path"])] = path

    def get(self, ids: list[int]) -> list[Json]:
        return [self.index[str(item_id)] for item_id in ids if str(item_id) in self.index]

    def walk(self, module: Json, prefix: str) -> Iterator[tuple[str, int]]:
        """Every public path under a module, with the id of its item."""
        for item in self.get(module["inner"]["module"]["items"]):
            kind, inner = tagged(item["inner"])
            name, item_id = item["name"], item["id"]
            if kind == "use":
                name, item_id = inner["name"], inner["id"]
                if inner["is_glob"]:
                    yield from self.walk(self.index[str(item_id)], prefix)
                    continue
            yield f"{prefix}::{name}", item_id
            for target in self.get([item_id]):
                if "module" in target["inner"]:
                    yield from self.walk(target, f"{prefix}::{name}")

    def lines(self) -> Iterator[str]:
        names = defaultdict(list)
        for path, _ in self.exports:
            module, _, name = path.rpartition("::")
            names[module].append(f"{name} as _")
        yield from (f"use {module}::{{{', '.join(each)}}};" for module, each in names.items())
        for item_id, path in sorted(self.items.items(), key=lambda item: item[1]):
            for use in self.uses(self.index[str(item_id)], path, self.syntax, NO_GENERICS):
                yield use if use.startswith("const _") else f"const _: () = {{ {use} }};"
        yield from (f"const _: () = {{ {use} }};" for use in self.trait_impls())

    def uses(self, item: Json, path: str, syntax: Syntax, outer: Json) -> Iterator[str]:
        kind, inner = tagged(item["inner"])
        if kind == "function":
            yield from call(syntax, path, inner, outer)
        elif kind in ("constant", "assoc_const", "static"):
            generics, where = syntax.declare(outer)
            type_ = nameable(syntax, inner["type"])
            if kind == "static":
                yield f"fn f() {{ let _: &'static {type_} = &{path}; }}"
            elif generics or type_ == "_":
                yield f"const fn f{generics}(){where} {{ let _: &{type_} = &{path}; }}"
            else:
                yield f"const _: {type_} = {path};"
        elif kind == "type_alias":
            generics, _ = syntax.declare(inner["generics"])
            with contextlib.suppress(Hidden):
                target = syntax.type(inner["type"])
                yield f"fn f{generics}(x: {applied(path, inner)}) -> {target} {{ x }}"
        elif kind in ("struct", "enum"):
            syntax = replace(syntax, self_type=applied(path, inner))
            yield from (self.fields if kind == "struct" else self.variants)(item, path, syntax)
            yield from self.methods(inner)
        elif kind == "union":
            for field in self.get(inner["fields"]):
                type_ = nameable(syntax, field["inner"]["struct_field"])
                yield f"unsafe fn f(x: {path}) -> {type_} {{ x.{field['name']} }}"
            yield from self.methods(inner)
        elif kind == "trait":
            yield from self.trait(inner, path)
        elif kind not in ("module", "macro"):
            raise NotImplementedError(f"{path} is an item of a new kind: {kind}")

    def members(self, item: Json) -> tuple[list[Json], bool]:
        """The public fields of a struct or a variant, and whether a program can list them all."""
        kind, shape = tagged(tagged(item["inner"])[1]["kind"])
        if kind == "tuple":
            ids = shape
        elif shape:
            ids = shape["fields"]
        else:
            ids = []
        has_private = None in ids or (isinstance(shape, dict) and shape["has_stripped_fields"])
        return self.get(ids), not has_private and "non_exhaustive" not in item["attrs"]

    def pattern(self, item: Json, path: str, syntax: Syntax) -> tuple[str, str]:
        """A pattern for a struct or a variant, and statements that pin the types that it binds."""
        fields, is_closed = self.members(item)
        kind, shape = tagged(tagged(item["inner"])[1]["kind"])
        types = {f["name"]: nameable(syntax, f["inner"]["struct_field"]) for f in fields}
        if is_closed and kind == "tuple":
            pattern = f"{path}({', '.join(f'_{name}' for name in types)})"
        elif is_closed and not shape:
            pattern = path
        else:
            bound = [f"{name}: _{name}" for name in types] + [".."] * (not is_closed)
            pattern = f"{path} {{ {', '.join(bound)} }}"
        # A raw pointer does not coerce, as `&Vec<T>` would to `&[T]`.
        pins = [f"let _: *const {type_} = &raw const *_{name};" for name, type_ in types.items()]
        return pattern, " ".join(pins)

    def fields(self, item: Json, path: str, syntax: Syntax) -> Iterator[str]:
        generics, where = syntax.declare(item["inner"]["struct"]["generics"])
        pattern, pins = self.pattern(item, path, syntax)
        yield f"fn f{generics}(x: &{syntax.self_type}){where} {{ let {pattern} = x; {pins} }}"

    def variants(self, item: Json, path: str, syntax: Syntax) -> Iterator[str]:
        enum = item["inner"]["enum"]
        generics, where = syntax.declare(enum["generics"])
        arms = [self.pattern(v, f"{path}::{v['name']}", syntax) for v in self.get(enum["variants"])]
        if enum["has_stripped_variants"] or "non_exhaustive" in item["attrs"]:
            arms.append(("_", ""))
        body = "".join(f"\n    {pattern} => {{{pins}}}" for pattern, pins in arms)
        yield f"fn f{generics}(x: &{syntax.self_type}){where} {{ match x {{{body}\n}} }}"

    def methods(self, owner: Json) -> Iterator[str]:
        for block in (item["inner"]["impl"] for item in self.get(owner["impls"])):
            if block["trait"] is None:
                syntax = replace(self.syntax, self_type=self.syntax.type(block["for"]))
                for item in self.get(block["items"]):
                    path = f"<{syntax.self_type}>::{item['name']}"
                    yield from self.uses(item, path, syntax, block["generics"])

    def trait(self, trait: Json, path: str) -> Iterator[str]:
        """Calls of its items, and an impl of it, unless it is sealed."""
        if parameters(trait["generics"]):
            raise NotImplementedError(f"{path} is a generic trait")
        syntax = replace(self.syntax, self_type="Any")
        bound = {"bounds": [], "is_synthetic": False}
        outer = {**NO_GENERICS, "params": [{"name": f"Any: {path}", "kind": {"type": bound}}]}
        for item in self.get(trait["items"]):
            yield from self.uses(item, f"<Any as {path}>::{item['name']}", syntax, outer)
        if trait["is_dyn_compatible"]:
            yield f"fn f(_: &dyn {path}) {{}}"
        with contextlib.suppress(Hidden):
            bounds = self.syntax.bounds(trait["bounds"]) or "Sized"
            yield f"fn f(x: impl {path}) -> impl {bounds} {{ x }}"
            required = " ".join(map(self.required, self.get(trait["items"])))
            block = f"impl<Any> {path} for Own<Any> where Self: {bounds} {{ {required} }}"
            yield f"struct Own<Any>(Any); {'unsafe ' * trait['is_unsafe']}{block}"

    def required(self, item: Json) -> str:
        """What an impl has to say about an item of its trait."""
        kind, inner = tagged(item["inner"])
        if kind == "assoc_const":
            type_ = self.syntax.type(inner["type"])
            return "" if inner["value"] else f"const {item['name']}: {type_} = panic!();"
        if inner["has_body"]:
            return ""
        generics, where = self.syntax.declare(inner["generics"])
        inputs = ", ".join(f"{name}: {self.syntax.type(t)}" for name, t in inner["sig"]["inputs"])
        signature = f"{generics}({inputs}){self.syntax.output(inner['sig']['output'])}{where}"
        unsafe = "unsafe " * inner["header"]["is_unsafe"]
        return f"{unsafe}fn {item['name']}{signature} {{ loop {{}} }}"

    def trait_impls(self) -> list[str]:
        traits = defaultdict(set)
        for block in (item["inner"].get("impl") for item in self.index.values()):
            if not block or not block["trait"] or block["blanket_impl"] or block["is_negative"]:
                continue
            if block["trait"]["path"].rpartition("::")[2] in UNUSABLE_TRAITS:
                continue
            with contextlib.suppress(Hidden):
                syntax = replace(self.syntax, self_type=self.syntax.type(block["for"]))
                types = tuple(
                    f"{item['name']} = {syntax.type(item['inner']['assoc_type']['type'])}"
                    for item in self.get(block["items"])
                    if "assoc_type" in item["inner"]
                )
                # An impl holds for any lifetime that it elides, and a return type must name one.
                bound = replace(syntax, elided="'static").path(block["trait"], types)
                generics, where = syntax.declare(block["generics"])
                traits[syntax.self_type, generics, where].add(bound)
        return [
            f"fn f{generics}(x: {type_}) -> impl {' + '.join(sorted(bounds))}{where} {{ x }}"
            for (type_, generics, where), bounds in sorted(traits.items())
        ]


def applied(path: str, item: Json) -> str:
    return path + angled([name for name, _, _ in parameters(item["generics"])])


def nameable(syntax: Syntax, type_: Json) -> str:
    try:
        return syntax.type(type_)
    except Hidden:
        return "_"


def call(syntax: Syntax, path: str, function: Json, outer: Json) -> Iterator[str]:
    """A function of the same signature that calls it. Nothing, if no program could call it."""
    inputs = function["sig"]["inputs"]
    header = function["header"]
    generics = [outer, function["generics"]]
    # Elided lifetimes of the result are those of `&self`, which becomes an ordinary parameter.
    borrow = inputs[0][1].get("borrowed_ref") if inputs and inputs[0][0] == "self" else None
    result = syntax
    if borrow:
        result = replace(syntax, elided=borrow["lifetime"] or "'this")
        generics += [] if borrow["lifetime"] else [SELF_LIFETIME]
    with contextlib.suppress(Hidden):
        declared, where = syntax.declare(*generics)
        types = [(result if name == "self" else syntax).type(type_) for name, type_ in inputs]
        names = [f"a{position}" for position in range(len(inputs))]
        typed = ", ".join(f"{name}: {type_}" for name, type_ in zip(names, types, strict=True))
        given = [name for name, kind, _ in parameters(function["generics"]) if kind != "lifetime"]
        body = f"{path}{'::' * bool(given)}{angled(given)}({', '.join(names)})"
        try:
            output = result.output(function["sig"]["output"])
        except Hidden:
            output, body = "", f"{body};"
        qualifiers = "const " * header["is_const"] + "unsafe " * header["is_unsafe"]
        yield f"{qualifiers}fn f{declared}({typed}){output}{where} {{ {body} }}"


def client(files: list[Path]) -> str:
    """The program for the crates that these files of rustdoc's describe."""
    public: dict[tuple[str, ...], str] = {}
    crates = [Crate(file, public) for file in files]
    return "".join(f"{line}\n" for crate in crates for line in crate.lines())
