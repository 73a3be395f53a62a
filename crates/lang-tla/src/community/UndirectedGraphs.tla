---- MODULE UndirectedGraphs ----
LOCAL INSTANCE Walks

LOCAL Pairs(nodes) == {{a, b} : a, b \in nodes}
LOCAL From(start, graph) == Reached(start, graph.node, LAMBDA a, b : {a, b} \in graph.edge)

UndirectedGraphs(nodes) == [node : {nodes}, edge : SUBSET Pairs(nodes)]
IsUndirectedGraph(graph) == graph = [node |-> graph.node, edge |-> graph.edge] /\ graph.edge \subseteq Pairs(graph.node)
IsLoopFreeUndirectedGraph(graph) == IsUndirectedGraph(graph) /\ \A only \in graph.node : {only} \notin graph.edge
UndirectedSubgraph(graph) == UNION {[node : {nodes}, edge : SUBSET (graph.edge \cap Pairs(nodes))] : nodes \in SUBSET graph.node}

Path(graph) == AllWalks(graph.node, LAMBDA a, b : {a, b} \in graph.edge)
SimplePath(graph) == WalksWithoutRepeats(graph.node, LAMBDA a, b : {a, b} \in graph.edge)
AreConnectedIn(from, to, graph) == to \in From(from, graph)
ConnectedComponents(graph) == {From(start, graph) : start \in graph.node}
IsStronglyConnected(graph) == {graph.node} = ConnectedComponents(graph)
====
