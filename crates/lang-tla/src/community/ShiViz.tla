---- MODULE ShiViz ----
EXTENDS Toolbox
\* These are about an error trace, so they can be named, but not evaluated.
CONSTANTS Host, Clock
====
