---- MODULE GraphViz ----
LOCAL INSTANCE Natives

DotDiGraph(graph, NodeLabel(_), EdgeLabel(_)) == NativeLacking("DotDiGraph")
====
