"""Bitwuzla's own parser on standard input, since its wheel has no command."""

import importlib

bitwuzla = importlib.import_module("bitwuzla")
bitwuzla.Parser(bitwuzla.TermManager(), bitwuzla.Options()).parse("<stdin>")
