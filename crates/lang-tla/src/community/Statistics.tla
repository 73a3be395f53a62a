---- MODULE Statistics ----
EXTENDS Naturals
\* This can be named, but not evaluated.
CONSTANT ChiSquare(_, _, _)
====
