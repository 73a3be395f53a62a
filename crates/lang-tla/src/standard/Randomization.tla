---- MODULE Randomization ----
LOCAL INSTANCE FiniteSets
LOCAL INSTANCE Naturals
LOCAL INSTANCE Natives

RandomSubset(size, set) == LET order == NativeShuffle(set, size) IN {order[i] : i \in DOMAIN order \cap 1..size}

\* The places in all the subsets are drawn at once, so a subset has `size` elements on average.
RandomSetOfSubsets(count, size, set) ==
    LET drawn == RandomSubset(count * size, (1..count) \X set)
    IN  CASE count >= 0 /\ size \in 0..Cardinality(set) -> {{item \in set : <<i, item>> \in drawn} : i \in 1..count}
TestRandomSetOfSubsets(count, size, set) == [turn \in 1..5 |-> Cardinality(RandomSetOfSubsets(count, size, set))]
====
