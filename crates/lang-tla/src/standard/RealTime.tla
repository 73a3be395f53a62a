---- MODULE RealTime ----
EXTENDS Reals
VARIABLE now
\* These can be named and replaced, but not evaluated.
CONSTANTS RTBound(_, _, _, _), RTnow(_)
====
