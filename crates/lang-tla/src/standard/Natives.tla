---- MODULE Natives ----
\* What the built-in modules are made of, and do not export.
CONSTANTS
    NativeIndices(_),   \* 1..Len(s)
    NativeValues(_),    \* a function's values, as a sequence in the order of its domain
    NativeSum(_),       \* the sum of a function's values
    NativeShuffle(_, _) \* a set's elements, or of a huge one this many, as a sequence in a fixed pseudo-random order
====
