---- MODULE FiniteSetsExt ----
EXTENDS Integers, FiniteSets, Folds, Functions
LOCAL INSTANCE Natives

FoldSet(Combine(_, _), start, set) == NativeFold(start, NativeElements(set), \E total, item : Combine(item, total))
ReduceSet(Combine(_, _), set, start) == FoldSet(Combine, start, set)
SumSet(numbers) == NativeSum(NativeElements(numbers))
ProductSet(numbers) == FoldSet(LAMBDA factor, total : factor * total, 1, numbers)
MapThenSumSet(Amount(_), set) == NativeSum([item \in set |-> Amount(item)])

FlattenSet(sets) == UNION sets
SymDiff(one, other) == (one \cup other) \ (one \cap other)
Quantify(set, Counts(_)) == Cardinality({item \in set : Counts(item)})

\* Parts that can no longer grow to the size are dropped, so the other subsets are never listed.
kSubset(size, set) ==
    LET items == NativeElements(set)
        Grown(parts, at) == parts \cup {part \cup {items[at]} : part \in {each \in parts : Cardinality(each) < size}}
        CanGrow(part, at) == Cardinality(part) + Cardinality(set) - at >= size
        found == NativeFold({{}}, NativeElements(DOMAIN items), \E parts, at : {part \in Grown(parts, at) : CanGrow(part, at)})
    IN  {part \in found : Cardinality(part) = size}

Min(numbers) == CHOOSE least \in numbers : \A other \in numbers : least <= other
Max(numbers) == FoldSet(LAMBDA number, most : IF number > most THEN number ELSE most, CHOOSE any \in numbers : TRUE, numbers)

Choices(sets) == FoldSet(LAMBDA set, chosen : {so \cup {item} : so \in chosen, item \in set}, {{}}, sets)
ChooseUnique(set, Fits(_)) == LET fitting == {item \in set : Fits(item)} IN CHOOSE only \in fitting : fitting = {only}
====
