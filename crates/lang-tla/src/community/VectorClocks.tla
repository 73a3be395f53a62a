---- MODULE VectorClocks ----
EXTENDS Naturals, Sequences, Functions
LOCAL INSTANCE Natives

LOCAL At(clock, process) == IF process \in DOMAIN clock THEN clock[process] ELSE 0

\* Each entry has seen something that no earlier one has.
IsCausalOrder(log, Clock(_)) ==
    \A late \in 1..Len(log) : \A early \in 1..late - 1 :
        \E process \in DOMAIN Clock(log[late]) : Clock(log[late])[process] > At(Clock(log[early]), process)

\* Which of the causal orders TLC gives is not documented.
CausalOrder(log, Clock(_), Owner(_), Processes(_)) == NativeLacking("CausalOrder")
====
