---- MODULE TLC ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL INSTANCE Natives
CONSTANTS PrintT(_), Assert(_, _), ToString(_), Permutations(_), _ @@ _, _ :> _
CONSTANTS TLCGet(_), TLCSet(_, _), JavaTime, Any

Print(shown, result) == IF PrintT(shown) THEN result ELSE result
TLCEval(value) == value
RandomElement(set) == NativeShuffle(set, 1)[1]

\* Each item goes to the position given by the number of items that must precede it.
SortSeq(s, Before(_, _)) ==
    LET Precedes(j, i) == IF j > i THEN Before(s[j], s[i]) ELSE j < i /\ ~Before(s[i], s[j])
        rank == [i \in 1..Len(s) |-> NativeSum([j \in 1..Len(s) |-> IF Precedes(j, i) THEN 1 ELSE 0])]
    IN  NativeValues([key \in {<<rank[i], i>> : i \in 1..Len(s)} |-> s[key[2]]])
====
