---- MODULE Toolbox ----
\* These are about an error trace, so they can be named, but not evaluated.
CONSTANTS _TETrace, _TEPosition
====
