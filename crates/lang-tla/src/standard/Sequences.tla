---- MODULE Sequences ----
CONSTANTS Seq(_), Len(_), _ \o _, Append(_, _), Head(_), Tail(_), SubSeq(_, _, _)
LOCAL INSTANCE Natives

SelectSeq(s, Keeps(_)) == NativeValues([i \in {j \in NativeIndices(s) : Keeps(s[j])} |-> s[i]])
====
