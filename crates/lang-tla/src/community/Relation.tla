---- MODULE Relation ----
EXTENDS Naturals, FiniteSets
LOCAL INSTANCE Natives

IsReflexiveUnder(Holds(_, _), set) == \A a \in set : Holds(a, a)
IsIrreflexiveUnder(Holds(_, _), set) == ~\E a \in set : Holds(a, a)
IsSymmetricUnder(Holds(_, _), set) == \A a, b \in set : Holds(a, b) => Holds(b, a)
IsAsymmetricUnder(Holds(_, _), set) == \A a, b \in set : Holds(a, b) => ~Holds(b, a)
IsAntiSymmetricUnder(Holds(_, _), set) == \A a \in set : \A b \in set \ {a} : Holds(a, b) => ~Holds(b, a)
IsTransitiveUnder(Holds(_, _), set) == \A a, b \in set : Holds(a, b) => \A c \in set : Holds(b, c) => Holds(a, c)
LOCAL ComparesAll(Holds(_, _), set) == \A a \in set : \A b \in set \ {a} : Holds(a, b) \/ Holds(b, a)

IsStrictlyPartiallyOrderedUnder(Holds(_, _), set) == IsAsymmetricUnder(Holds, set) /\ IsTransitiveUnder(Holds, set)
IsPartiallyOrderedUnder(Holds(_, _), set) ==
    IsReflexiveUnder(Holds, set) /\ IsAntiSymmetricUnder(Holds, set) /\ IsTransitiveUnder(Holds, set)
IsStrictlyTotallyOrderedUnder(Holds(_, _), set) == IsStrictlyPartiallyOrderedUnder(Holds, set) /\ ComparesAll(Holds, set)
IsTotallyOrderedUnder(Holds(_, _), set) == IsPartiallyOrderedUnder(Holds, set) /\ ComparesAll(Holds, set)

IsReflexive(table, set) == IsReflexiveUnder(LAMBDA a, b : table[a, b], set)
IsIrreflexive(table, set) == IsIrreflexiveUnder(LAMBDA a, b : table[a, b], set)
IsSymmetric(table, set) == IsSymmetricUnder(LAMBDA a, b : table[a, b], set)
IsAsymmetric(table, set) == IsAsymmetricUnder(LAMBDA a, b : table[a, b], set)
IsAntiSymmetric(table, set) == IsAntiSymmetricUnder(LAMBDA a, b : table[a, b], set)
IsTransitive(table, set) == IsTransitiveUnder(LAMBDA a, b : table[a, b], set)
IsStrictlyPartiallyOrdered(table, set) == IsStrictlyPartiallyOrderedUnder(LAMBDA a, b : table[a, b], set)
IsPartiallyOrdered(table, set) == IsPartiallyOrderedUnder(LAMBDA a, b : table[a, b], set)
IsStrictlyTotallyOrdered(table, set) == IsStrictlyTotallyOrderedUnder(LAMBDA a, b : table[a, b], set)
IsTotallyOrdered(table, set) == IsTotallyOrderedUnder(LAMBDA a, b : table[a, b], set)

\* Warshall's algorithm, on the set that each element leads to.
TransitiveClosure(table, set) ==
    LET Through(leads, via) == [a \in set |-> IF via \in leads[a] THEN leads[a] \cup leads[via] ELSE leads[a]]
        closed == NativeFold([a \in set |-> {b \in set : table[a, b]}], NativeElements(set), \E leads, via : Through(leads, via))
    IN  [a, b \in set |-> b \in closed[a]]
ReflexiveTransitiveClosure(table, set) == TransitiveClosure([a, b \in set |-> a = b \/ table[a, b]], set)
IsConnected(table, set) == LET closed == ReflexiveTransitiveClosure(table, set) IN \A pair \in DOMAIN closed : closed[pair]
====
