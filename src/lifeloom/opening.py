"""`load` and `parse`: patterns from files, names and text."""

import os
import re

from lifeloom import formats, library, placement
from lifeloom.errors import LifeloomError, quote
from lifeloom.formats import Document
from lifeloom.pattern import Pattern, as_path
from lifeloom.rules import Rule

_SOUP = re.compile(r"soup:(.*):([0-9]{1,30})(?::([CDcd][^:]*))?")  # seed, number and symmetry


def opened(document: Document, rule: Rule | None = None) -> Pattern:
    pattern = Pattern(placement.in_working_form(document.cells, document.rule), *document[1:])
    return pattern.with_rule(rule) if rule else pattern


def load(source: str | os.PathLike[str], rule: str | Rule | None = None) -> Pattern:
    """Read a file, whose content decides its format; or else an apgcode, a soup or a name.

    `rule` replaces the pattern's own, which then need not be one that Lifeloom knows.
    """
    path = as_path(source)
    rule = None if rule is None else Rule(rule, folder=path.parent)
    if isinstance(source, str) and not os.path.lexists(source):
        if formats.apgcode.is_code(source):
            return parse(source, rule)
        if named := _SOUP.fullmatch(source):
            from lifeloom.censuses import soup

            return soup(named[1], int(named[2]), named[3] or "C1", rule or "B3/S23")
        # Punctuation is free in a name, but a dot or a slash means a path unless the name has it.
        entry = library.lookup(source)
        if entry and set(source) & set("./\\") <= set("".join([entry.name, *entry.aliases])):
            return opened(entry.document(), rule)
        if not path.suffix and path.name == source:
            hint = library.suggestion(source)
            raise LifeloomError(
                f"there is no file or library pattern called {quote(source)}.{hint}"
            )
    return opened(formats.load(path, rule), rule)


def parse(text: str | bytes, rule: str | Rule | None = None) -> Pattern:
    """Read the text of a pattern file. `rule` is as for `load`."""
    if not isinstance(text, str | bytes):
        raise LifeloomError(f"a pattern must be given as text, not {quote(text)}")
    data = text.encode(errors="replace") if isinstance(text, str) else text
    rule = None if rule is None else Rule(rule)
    return opened(formats.parse(data, stand_in=rule), rule)
