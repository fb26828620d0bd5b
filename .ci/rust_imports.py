"""Finds which file of a Rust crate names an item that another file defines.

It reads paths, not types, so it does not see a method call on a value whose type the file never names.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

Names = tuple[str, ...]

TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|[bc]?r(\#*)".*?"\1|[bc]?"(?:\\.|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|'?\w+|::|\S""",
    re.S,
)
DEFINING = {"const", "enum", "fn", "static", "struct", "trait", "type", "union"}
OPENING, CLOSING = set("([{"), set(")]}")


@dataclass(eq=False)
class Module:
    file: Path
    parent: "Module | None"
    children: dict[str, "Module"] = field(default_factory=dict)
    defined: set[str] = field(default_factory=set)
    imported: dict[str, Names] = field(default_factory=dict)
    globs: list[Names] = field(default_factory=list)
    # The paths in its code and private imports. A re-export is not among them.
    named: set[Names] = field(default_factory=set)


def tokens_of(file: Path) -> list[str]:
    found = (match[0] for match in TOKEN.finditer(file.read_text(encoding="utf-8")))
    return [token for token in found if not token.startswith(("//", "/*"))]


def items(tokens: list[str]) -> Iterator[list[str]]:
    """Splits a block after each attribute, semicolon and closing brace at its own depth."""
    depth = start = 0
    for end, token in enumerate(tokens, 1):
        depth += (token in OPENING) - (token in CLOSING)
        closes = {"#": "]", "use": ";"}.get(without_visibility(tokens[start : start + 12])[0], ";}")
        if (depth == 0 and token in closes) or end == len(tokens):
            yield tokens[start:end]
            start = end


def without_visibility(item: list[str]) -> list[str]:
    if item[:2] == ["pub", "("]:
        return item[item.index(")") + 1 :]
    return item[1:] if item[0] == "pub" else item


def without_tests(tokens: list[str]) -> list[str]:
    """Drops whatever stands under `#[cfg(test)]`, `#[cfg(all(test, ...))]` or the same with `doctest`."""
    kept, at = [], 0
    while at < len(tokens):
        if tokens[at] == "#" and re.match(r"#\[cfg\((all\()?(doc)?test[,)]", "".join(tokens[at : at + 8])):
            at += len(item_with_attributes(tokens[at:]))
        else:
            kept.append(tokens[at])
            at += 1
    return kept


def item_with_attributes(tokens: list[str]) -> list[str]:
    """The first item, field or statement of `tokens`."""
    depth = 0
    for end, token in enumerate(tokens):
        depth += (token in OPENING) - (token in CLOSING)
        if depth < 0:
            return tokens[:end]
        if depth == 0 and token in ";}":
            return tokens[: end + 1]
    return tokens


def use_tree(tokens: Iterator[str], prefix: Names = ()) -> Iterator[tuple[str, Names]]:
    """Each name that a `use` binds, with its path. A glob binds `*`."""
    path, alias = prefix, ""
    for token in tokens:
        if token == "{":
            yield from use_tree(tokens, path)
            path = ()
        elif token in ",};":
            if len(path) > len(prefix):
                name = path[-1]
                path = path[:-1] if name in ("self", "*") else path
                yield alias or (name if name == "*" else path[-1]), path
            if token != ",":
                return
            path, alias = prefix, ""
        elif token == "as":
            alias = next(tokens)
        elif token != "::":
            path += (token,)


def read_code(module: Module, code: list[str]) -> None:
    """Notes every path that is not a field, a method or a declared name."""
    for at, token in enumerate(code):
        if token == "use" and code[at + 1] != "<":
            for name, path in use_tree(iter(code[at + 1 :])):
                module.named.add(path)
                module.imported.setdefault(name, path)
        elif token.isidentifier() and (at == 0 or code[at - 1] not in (".", "::", "fn", "let")):
            end = at + 1
            while code[end : end + 1] == ["::"] and code[end + 1].isidentifier():
                end += 2
            if code[end : end + 1] != [":"]:
                module.named.add(tuple(code[at:end:2]))


def read_module(module: Module, tokens: list[str], folder: Path) -> Module:
    """`folder` holds the files of the module's children."""
    path_attribute = ""
    for item in items(tokens):
        bare = without_visibility(item)
        if item[:3] == ["#", "[", "path"]:
            path_attribute = item[4].strip('"')
        elif bare[0] == "mod":
            inner, path_attribute = folder / (path_attribute or bare[1]), ""
            if bare[2] == "{":
                file, body = module.file, bare[3:-1]
            else:
                file = inner / "mod.rs" if (inner / "mod.rs").exists() else inner.with_suffix(".rs")
                body = without_tests(tokens_of(file))
            module.children[bare[1]] = read_module(Module(file, module), body, inner)
        elif bare[0] == "use":
            for name, path in use_tree(iter(bare[1:])):
                if name == "*":
                    module.globs.append(path)
                elif path != (name,):
                    module.imported[name] = path
                if item[0] != "pub":
                    module.named.add(path)
        else:
            head = bare[:6]
            module.defined.update(
                name for word, name in zip(head, head[1:], strict=False) if word in DEFINING
            )
            read_code(module, bare)
    return module


def resolve(module: Module, path: Names, seen: frozenset[object] = frozenset()) -> Module | Path | None:
    """The module that `path` names, or the file that defines its item. None if it is not of this crate."""
    if (module, path) in seen:
        return None
    seen |= {(module, path)}
    first, rest = path[0], path[1:]
    found: Module | Path | None = None
    if first == "self":
        found = module
    elif first == "super":
        found = module.parent
    elif first == "crate":
        found = resolve(module.parent, ("crate",), seen) if module.parent else module
    elif first in module.children and (rest or first not in module.imported):
        found = module.children[first]
    elif first in module.defined:
        found = module.file
    elif first in module.imported:
        return resolve(module, module.imported[first] + rest, seen)
    else:
        sources = (resolve(module, glob, seen) for glob in module.globs)
        matches = (resolve(source, path, seen) for source in sources if isinstance(source, Module))
        return next(filter(None, matches), None)
    if not rest or not isinstance(found, Module):
        return found
    is_known = rest[0] in found.imported or rest[0] in found.children or rest[0] in ("super", "self")
    # A name that the module neither declares nor imports comes from a macro there.
    return resolve(found, rest, seen) or (None if is_known else found.file)


def imports(root: Path) -> dict[tuple[Path, Path], str]:
    """For each file of the crate at `root` and each other file that it uses, one path that shows it."""
    found: dict[tuple[Path, Path], str] = {}
    modules = [read_module(Module(root, None), without_tests(tokens_of(root)), root.parent)]
    while modules:
        module = modules.pop()
        modules += module.children.values()
        for path in sorted(module.named):
            source = resolve(module, path)
            if isinstance(source, Path) and source != module.file:
                found.setdefault((module.file, source), "::".join(path))
    return found
