---- MODULE FiniteSets ----
CONSTANTS IsFiniteSet(_), Cardinality(_)
====
