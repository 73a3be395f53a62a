---- MODULE Walks ----
\* What directed and undirected graphs share. `Joins` says whether an edge leads from one node to another.
LOCAL INSTANCE Naturals
LOCAL INSTANCE Natives
LOCAL INSTANCE Sequences

AllWalks(nodes, Joins(_, _)) == {walk \in Seq(nodes) : Len(walk) > 0 /\ \A at \in 2..Len(walk) : Joins(walk[at - 1], walk[at])}

WalksWithoutRepeats(nodes, Joins(_, _)) ==
    LET Longer(walk) == {Append(walk, next) : next \in {each \in nodes : Joins(walk[Len(walk)], each) /\ \A at \in DOMAIN walk : walk[at] # each}}
        Grown(walks) == walks \cup UNION {Longer(walk) : walk \in walks}
    IN  NativeFold({<<first>> : first \in nodes}, NativeElements(nodes), \E walks, turn : Grown(walks))

\* With the start itself, if it is a node.
Reached(start, nodes, Joins(_, _)) ==
    LET RECURSIVE Spread(_, _)
        Spread(known, newest) ==
            IF newest = {} THEN known
            ELSE Spread(known \cup newest, {next \in (nodes \ known) \ newest : \E from \in newest : Joins(from, next)})
    IN  Spread({}, {start} \cap nodes)
====
