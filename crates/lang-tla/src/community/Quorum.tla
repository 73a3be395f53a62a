---- MODULE Quorum ----
LOCAL IsSystem(quorums, members) ==
    \A quorum \in quorums : (\A other \in quorums : quorum \cap other # {}) /\ \A more \in members : quorum \cup {more} \in quorums

QuorumSystem(members) == {quorums \in (SUBSET SUBSET members) \ {{}} : IsSystem(quorums, members)}
====
