"""Prints a Rust program that uses all of the engine's public API. It stops compiling when that API breaks.

usage, at a release:
    RUSTC_BOOTSTRAP=1 cargo rustdoc -p opscope-engine -- -Z unstable-options --output-format json --document-hidden-items
    python3 scripts/released_api.py target/doc/opscope_engine.json > crates/engine/tests/released_api.rs
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = Any

HEADER = """//! The released API. `scripts/released_api.py` writes this at a release; nothing else may change it.
#![allow(warnings, clippy::all)]
#![cfg_attr(rustfmt, rustfmt::skip)]

use opscope_engine::*;
use serde::Serialize;
use std::{collections::BTreeMap, fmt::{Debug, Display}, hash::Hash, ops::Range, rc::Rc};
"""
STANDARD = {"Option", "Result", "Vec", "String", "Box", "Rc", "Range", "BTreeMap"}
TRAITS = {"Clone", "Copy", "Debug", "Default", "Display", "Eq", "Hash", "Ord", "PartialEq", "Send", "Serialize", "Sync"}


class Unnameable(Exception):
    """A type that a caller can only infer."""


class Api:
    def __init__(self, doc: Json) -> None:
        self.items: dict[str, Json] = doc["index"]
        self.found = list(self.walk(self.item(doc["root"]), ""))
        self.paths = {item["id"]: path for path, item in reversed(self.found)}

    def item(self, number: int) -> Json:
        return self.items[str(number)]

    def walk(self, module: Json, prefix: str) -> Iterator[tuple[str, Json]]:
        for item in map(self.item, module["inner"]["module"]["items"]):
            name = item["name"]
            if use := item["inner"].get("use"):
                name, item = use["name"], self.item(use["id"])
                if use["is_glob"]:
                    yield from self.walk(item, prefix)
                    continue
            if "module" in item["inner"]:
                yield from self.walk(item, f"{prefix}{name}::")
            else:
                yield prefix + name, item

    def spell(self, kind: Json, own: str) -> str:
        match kind:
            case {"primitive": str(name)}:
                return name
            case {"generic": "Self"}:
                return own
            case {"tuple": parts}:
                return "(" + "".join(self.spell(part, own) + "," for part in parts) + ")"
            case {"slice": part}:
                return f"[{self.spell(part, own)}]"
            case {"borrowed_ref": {"type": part, "is_mutable": is_mutable}}:
                return ("&mut " if is_mutable else "&") + self.spell(part, own)
            case {"resolved_path": {"id": number, "path": path, "args": args}}:
                name = self.paths.get(number) or path.split("::")[-1]
                given = args["angle_bracketed"]["args"] if args else []
                types = [self.spell(arg["type"], own) for arg in given if "type" in arg]
                if number in self.paths or (name in STANDARD and (name != "Result" or len(types) == 2)):
                    return name + (f"<{', '.join(types)}>" if types else "")
        raise Unnameable

    def spell_or_infer(self, kind: Json, own: str) -> str:
        try:
            return self.spell(kind, own) if kind else "()"
        except Unnameable:
            return "_"

    def call(self, path: str, function: Json, own: str) -> str:
        arguments = []
        for _, kind in function["sig"]["inputs"]:
            spelled = self.spell_or_infer(kind, own)
            if spelled == "_" and ("impl_trait" in json.dumps(kind) or "generic" in json.dumps(kind)):
                return ""
            arguments.append(f"any::<{spelled}>()")
        result = "_" if function["header"]["is_async"] else self.spell_or_infer(function["sig"]["output"], own)
        return f"let _: {result} = {path}({', '.join(arguments)});"

    def members(self, path: str, inner: Json) -> Iterator[str]:
        traits = set()
        for block in (self.item(number)["inner"]["impl"] for number in inner["impls"]):
            if block["trait"]:
                traits |= set() if block["is_negative"] else {block["trait"]["path"].split("::")[-1]}
                continue
            for member in map(self.item, block["items"]):
                if function := member["inner"].get("function"):
                    yield self.call(f"{path}::{member['name']}", function, path)
                else:
                    yield f"let _ = {path}::{member['name']};"
        if traits & TRAITS and not path.startswith("proto::"):
            yield f"is!({path}: {' + '.join(sorted(traits & TRAITS))});"

    def struct(self, path: str, item: Json, inner: Json) -> str:
        plain = inner["kind"].get("plain") if isinstance(inner["kind"], dict) else None
        fields = [self.item(number) for number in plain["fields"]] if plain else []
        if path.startswith("proto::"):
            return f"let {path} {{ {''.join('r#' + field['name'] + ', ' for field in fields)}.. }} = any();"
        is_open = not plain or plain["has_stripped_fields"] or "non_exhaustive" in str(item["attrs"])
        names = "".join(f"{field['name']}, " for field in fields)
        types = "".join(self.spell_or_infer(field["inner"]["struct_field"], path) + ", " for field in fields)
        return f"let {path} {{ {names}{'..' if is_open else ''} }} = any(); let _: ({types}) = ({names});"

    def enum(self, path: str, item: Json, inner: Json) -> str:
        arms = [f"{self.item(number)['name']} {{ .. }}" for number in inner["variants"]]
        rest = ", _ => {}" if "non_exhaustive" in str(item["attrs"]) or path.startswith("proto::") else ""
        return f"{{ use {path} as E; match any() {{ {' | '.join('E::' + arm for arm in arms)} => {{}}{rest} }} }}"

    def uses(self) -> Iterator[str]:
        for path, item in sorted(self.found, key=lambda found: found[0]):
            match item["inner"]:
                case {"function": function}:
                    yield self.call(path, function, "") or f"{{ use {path}; }}"
                case {"struct": inner} if not any("type" in it["kind"] for it in inner["generics"]["params"]):
                    yield self.struct(path, item, inner)
                    yield from self.members(path, inner)
                case {"enum": inner}:
                    yield self.enum(path, item, inner)
                    yield from self.members(path, inner)
                case _:
                    yield f"{{ use {path}; }}"


def main() -> None:
    print(HEADER)
    print("fn any<T>() -> T { unreachable!() }")
    print("macro_rules! is { ($type:ty: $($bounds:tt)*) => {{ fn is<T: $($bounds)*>() {} is::<$type>() }} }\n")
    print("fn compiles() {")
    for line in filter(None, Api(json.loads(Path(sys.argv[1]).read_text())).uses()):
        print("    " + line)
    print("}")


if __name__ == "__main__":
    main()
