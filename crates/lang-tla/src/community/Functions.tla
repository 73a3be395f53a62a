---- MODULE Functions ----
EXTENDS Integers, Folds
LOCAL INSTANCE FiniteSets
LOCAL INSTANCE Natives

Range(map) == {map[key] : key \in DOMAIN map}
Restrict(map, keys) == [key \in keys |-> map[key]]
RestrictDomain(map, Keeps(_)) == [key \in {each \in DOMAIN map : Keeps(each)} |-> map[key]]
RestrictValues(map, Keeps(_)) == RestrictDomain(map, LAMBDA key : Keeps(map[key]))
IsRestriction(part, whole) == \A key \in DOMAIN part : key \in DOMAIN whole /\ part[key] = whole[key]
Pointwise(left, right, Combine(_, _)) == [key \in DOMAIN left |-> Combine(left[key], right[key])]

Inverse(map, keys, values) ==
    LET reached == Range(map) IN [value \in values |-> CHOOSE key \in keys : value \notin reached \/ map[key] = value]
AntiFunction(map) ==
    [value \in Range(map) |-> LET keys == {key \in DOMAIN map : map[key] = value} IN CHOOSE only \in keys : keys = {only}]

IsInjective(map) == Cardinality(Range(map)) = Cardinality(DOMAIN map)
Injection(from, to) == {map \in [from -> to] : IsInjective(map)}
Surjection(from, to) == {map \in [from -> to] : to \subseteq Range(map)}
Bijection(from, to) == {map \in Surjection(from, to) : IsInjective(map)}
ExistsInjection(from, to) == Cardinality(from) <= Cardinality(to)
ExistsSurjection(from, to) == Cardinality(from) >= Cardinality(to) /\ (to = {} => from = {})
ExistsBijection(from, to) == Cardinality(from) = Cardinality(to)

FoldFunctionOnSet(Combine(_, _), start, map, keys) ==
    NativeFold(start, NativeElements(keys), \E total, key : Combine(map[key], total))
FoldFunction(Combine(_, _), start, map) == NativeFold(start, NativeValues(map), \E total, value : Combine(value, total))
SumFunctionOnSet(map, keys) == NativeSum(Restrict(map, keys))
SumFunction(map) == NativeSum(map)
====
