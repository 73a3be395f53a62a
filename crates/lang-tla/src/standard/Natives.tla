---- MODULE Natives ----
\* What the built-in modules are made of, and do not export.
CONSTANTS
    NativeIndices(_),    \* 1..Len(s)
    NativeValues(_),     \* a function's values, as a sequence in the order of its domain
    NativeElements(_),   \* a set's elements, as a sequence in their order
    NativeSum(_),        \* the sum of a function's values
    NativeShuffle(_, _), \* a set's elements, or of a huge one this many, as a sequence in a fixed pseudo-random order
    NativeLacking(_),    \* no value, for the operator of this name
    \* NativeFold(start, items, \E total, item : next) goes through a sequence. The \E only binds the two names.
    NativeFold(_, _, _)
====
