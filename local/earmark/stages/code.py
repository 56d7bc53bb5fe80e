"""A digest of the code that a stage runs: its function, and every definition and data file that this leads to.

Names are followed through the source, without importing it. Comments, docstrings and layout do not count.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from earmark.stages.digests import digest_of, file_digest, listing

PACKAGE = Path(__file__).parents[1]
_NO_EFFECT = ("earmark.console", "earmark.errors", "earmark.stages.settings")  # settings are recorded by value


def package_stamp() -> str:
    """While this stays the same, so does every digest. It takes a hundredth of the time."""
    return digest_of(sorted(entry for entry in listing(PACKAGE) if "__pycache__" not in entry[0]))


def code_digest(entry: str) -> str:
    """`entry` is MODULE.FUNCTION of earmark.stages, or the path of a recipe's reader."""
    if not entry.endswith(".py"):
        pending = [f"earmark.stages.{entry}"]
    else:  # the reader's own text is one of the step's sources
        pending = list(_Module(Path(entry), "reader").imports.values())
    seen, pieces = set[str](), set[str]()
    while pending:
        if (name := pending.pop()) not in seen and not name.startswith(_NO_EFFECT):
            seen.add(name)
            own, further = _definition(name)
            pieces |= own
            pending += further
    return digest_of(sorted(pieces))


class _Module:
    def __init__(self, path: Path, name: str) -> None:
        self.name, self.imports = name, dict[str, str]()  # from the local name to the full one
        self.statements: dict[str, list[ast.stmt]] = defaultdict(list)  # by the name that they define, or ""
        tree = ast.parse(path.read_bytes(), path)
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                self.imports |= {alias.asname or alias.name: package + alias.name for alias in node.names}
            elif isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
                node.body.pop(0)
        for statement in tree.body:
            if not isinstance(statement, ast.Import | ast.ImportFrom):
                for defined in _names_defined(statement) or [""]:
                    self.statements[defined].append(statement)

    def references(self, node: ast.AST) -> Iterator[str]:
        """The full names of the definitions that `node` mentions, and of the package's data files."""
        if isinstance(node, ast.Constant) and node.value in _data_files():
            yield str(node.value)
        elif dotted := _dotted(node):
            head, dot, rest = dotted.partition(".")
            if head in self.statements:
                yield f"{self.name}.{head}"
            if head in self.imports:
                yield self.imports[head] + dot + rest
            elif head == "earmark":
                yield dotted
        else:
            for child in ast.iter_child_nodes(node):
                yield from self.references(child)


@cache
def _definition(name: str) -> tuple[set[str], list[str]]:
    """Its text, and the names that it leads to. A module stands for all of its definitions."""
    if name in _data_files():
        return {file_digest(path) for path in _data_files()[name]}, []
    module, defined = _locate(name)
    if module is None:
        return {name}, []  # another library's
    if defined in module.imports:
        return set(), [module.imports[defined]]
    statements = [
        own for key, group in module.statements.items() if not defined or key in (defined, "") for own in group
    ]
    texts = {f"{module.name}: {ast.unparse(statement)}" for statement in statements}
    return texts, [found for statement in statements for found in module.references(statement)]


def _locate(name: str) -> tuple[_Module | None, str]:
    parts = name.split(".")
    for length in range(len(parts) if parts[0] == "earmark" else 0, 0, -1):
        if module := _module(".".join(parts[:length])):
            return module, "".join(parts[length : length + 1])
    return None, ""


@cache
def _module(name: str) -> _Module | None:
    stem = PACKAGE.joinpath(*name.split(".")[1:])
    return next(
        (_Module(path, name) for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()), None
    )


@cache
def _data_files() -> dict[object, list[Path]]:
    """By the name that code would call them. A template stands for its folder, since they extend each other."""
    homes = {path.name: path for path in PACKAGE.glob("data/*")}
    homes |= {path.name: path.parent for path in PACKAGE.glob("*/templates/*")}
    return {
        name: [path for path in (home, *home.rglob("*")) if path.is_file() and "__pycache__" not in path.parts]
        for name, home in homes.items()
    }


def _names_defined(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        return []
    return [node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]


def _dotted(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute):
        return (owner := _dotted(node.value)) and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None
