# SPDX-License-Identifier: GPL-2.0-only
"""Finds the example lines in trace-cmd's installed manual pages."""

import gzip
import re
import shlex
from dataclasses import dataclass

ROFF_ESCAPES = {r"\-": "-", r"\&": "", r"\*(Aq": "'", r"\e": "\\"}
# A synopsis or a reference has the command in bold, so it does not match.
CALL = re.compile(r"\s*([#$>] +)?(?:sudo )?trace-cmd ([a-z].*?)(?: &&)?\s*")


@dataclass(frozen=True)
class Example:
    """`arguments` is the shell text after the word trace-cmd."""
    page: str
    arguments: str

    @property
    def words(self):
        return shlex.split(self.arguments)

    @property
    def command(self):
        return self.words[0]

    def values_of(self, option):
        words = self.words
        return [value for word, value in zip(words, words[1:])
                if word == option]

    def __str__(self):
        return f"{self.page}: {' '.join(self.arguments.split())[:100]}"


def examples_in(path):
    """Yields each call that has a prompt, or that is in a literal block."""
    text = re.sub("|".join(map(re.escape, ROFF_ESCAPES)),
                  lambda found: ROFF_ESCAPES[found[0]],
                  gzip.decompress(path.read_bytes()).decode())
    is_literal = False
    for line in text.replace(" \\\n", " ").splitlines():
        is_literal = line == ".nf" or is_literal and line != ".fi"
        call = CALL.fullmatch(line)
        if call and (call[1] or is_literal):
            yield Example(path.name.split(".")[0], call[2])


def pages_in(root):
    """Returns a list of examples for each page, in the page's order."""
    return [list(examples_in(path))
            for path in sorted(root.glob("usr/share/man/man*/trace-cmd*.gz"))]
