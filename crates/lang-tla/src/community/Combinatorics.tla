---- MODULE Combinatorics ----
EXTENDS Naturals
LOCAL INSTANCE Natives

factorial[number \in Nat] == NativeFold(1, NativeElements(1..number), \E total, factor : total * factor)

\* Pascal's triangle has no number above the result within the part that is needed.
choose(all, some) ==
    LET width == IF some < all - some THEN some ELSE all - some
        Next(row) == [at \in DOMAIN row |-> NativeSum([before \in 0..at |-> row[before]])]
    IN  CASE some \in 0..all -> NativeFold([at \in 0..width |-> 1], NativeElements(1..all - width), \E row, turn : Next(row))[width]
====
