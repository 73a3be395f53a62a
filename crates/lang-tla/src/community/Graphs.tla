---- MODULE Graphs ----
EXTENDS Naturals, Sequences, FiniteSets, SequencesExt, Relation
LOCAL INSTANCE Walks

LOCAL Graph(nodes, edges) == [node |-> nodes, edge |-> edges]
LOCAL From(start, graph) == Reached(start, graph.node, LAMBDA a, b : <<a, b>> \in graph.edge)

EmptyGraph == Graph({}, {})
Graphs(nodes) == [node : {nodes}, edge : SUBSET (nodes \X nodes)]
Transpose(graph) == Graph(graph.node, {<<pair[2], pair[1]>> : pair \in graph.edge})
GraphUnion(one, other) == Graph(one.node \cup other.node, one.edge \cup other.edge)

IsDirectedGraph(graph) == graph = Graph(graph.node, graph.edge) /\ \A pair \in graph.edge : pair \in graph.node \X graph.node
IsUndirectedGraph(graph) == IsDirectedGraph(graph) /\ Transpose(graph) = graph
DirectedSubgraph(graph) == UNION {[node : {nodes}, edge : SUBSET (graph.edge \cap (nodes \X nodes))] : nodes \in SUBSET graph.node}
UndirectedSubgraph(graph) == {part \in DirectedSubgraph(graph) : Transpose(part) = part}
IsBipartiteWithPartitions(graph, left, right) ==
    left \cap right = {} /\ graph.node \subseteq left \cup right /\ graph.edge \subseteq (left \X right) \cup (right \X left)

Successors(graph, from) == {to \in graph.node : <<from, to>> \in graph.edge}
Predecessors(graph, to) == {from \in graph.node : <<from, to>> \in graph.edge}
AllSuccessors(graph, nodes) == {to \in graph.node : \E from \in nodes : <<from, to>> \in graph.edge}
AllPredecessors(graph, nodes) == {from \in graph.node : \E to \in nodes : <<from, to>> \in graph.edge}
InDegree(graph, to) == Cardinality(Predecessors(graph, to))
OutDegree(graph, from) == Cardinality(Successors(graph, from))
Roots(graph) == graph.node \ AllSuccessors(graph, graph.node)
Leaves(graph) == graph.node \ AllPredecessors(graph, graph.node)

Path(graph) == AllWalks(graph.node, LAMBDA a, b : <<a, b>> \in graph.edge)
SimplePath(graph) == WalksWithoutRepeats(graph.node, LAMBDA a, b : <<a, b>> \in graph.edge)
AreConnectedIn(from, to, graph) == to \in From(from, graph)
ConnectionsIn(graph) == [from, to \in graph.node |-> to \in From(from, graph)]
IsStronglyConnected(graph) == \A from \in graph.node : From(from, graph) = graph.node
Descendants(graph, from) == UNION {From(next, graph) : next \in Successors(graph, from)}
Ancestors(graph, to) == Descendants(Transpose(graph), to)
HasCycle(graph) == \E from \in graph.node : from \in Descendants(graph, from)
IsDag(graph) == IsDirectedGraph(graph) /\ ~HasCycle(graph)

\* Its edges lead towards the root.
IsTreeWithRoot(graph, root) ==
    /\ IsDirectedGraph(graph)
    /\ root \in graph.node
    /\ \A child \in graph.node : OutDegree(graph, child) = IF child = root THEN 0 ELSE 1
    /\ From(root, Transpose(graph)) = graph.node
====
