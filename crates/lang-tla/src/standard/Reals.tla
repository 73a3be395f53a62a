---- MODULE Reals ----
EXTENDS Integers
\* These can be named, but not evaluated.
CONSTANTS Real, _ / _, Infinity
====
