---- MODULE Integers ----
EXTENDS Naturals
CONSTANTS Int, -. _
====
