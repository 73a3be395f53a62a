---- MODULE Randomization ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE Natives
CONSTANTS RandomSetOfSubsets(_, _, _), TestRandomSetOfSubsets(_, _, _)

RandomSubset(size, set) == LET order == NativeShuffle(set, size) IN {order[i] : i \in DOMAIN order \cap 1..size}
====
