---- MODULE SequencesExt ----
EXTENDS Sequences, Naturals, FiniteSets, FiniteSetsExt, Folds, Functions, Bags, TLC
LOCAL INSTANCE Natives

\* These work on strings too, as does all that is built from them.
LOCAL Take(s, count) == SubSeq(s, 1, count)
LOCAL Drop(s, count) == SubSeq(s, count + 1, Len(s))
LOCAL Positions(s) == NativeElements(1..Len(s))

FoldLeft(Combine(_, _), start, s) == NativeFold(start, s, \E total, item : Combine(total, item))
FoldLeftDomain(Combine(_, _), start, s) == FoldLeft(Combine, start, Positions(s))
Reverse(s) == [at \in 1..Len(s) |-> s[Len(s) + 1 - at]]
FoldRight(Combine(_, _), s, start) == NativeFold(start, Reverse(s), \E total, item : Combine(item, total))
FoldRightDomain(Combine(_, _), s, start) == FoldRight(Combine, Positions(s), start)
FoldSeq(Combine(_, _), start, s) == FoldFunction(Combine, start, s)

ToSet(s) == Range(s)
ToBag(s) == [item \in Range(s) |-> Quantify(DOMAIN s, LAMBDA at : s[at] = item)]
SetToSeq(set) == NativeElements(set)
SetToSeqs(set) == {NativeValues(permutation) : permutation \in Permutations(set)}
SetToSortSeq(set, Before(_, _)) == SortSeq(NativeElements(set), Before)
SetToAllKPermutations(set) == UNION {SetToSeqs(part) : part \in SUBSET set}
TupleOf(set, length) == [1..length -> set]
SeqOf(set, longest) == UNION {TupleOf(set, length) : length \in 0..longest}
BoundedSeq(set, longest) == SeqOf(set, longest)

Contains(s, item) == \E at \in 1..Len(s) : s[at] = item
IsSorted(s, Before(_, _)) == \A early \in 1..Len(s) : \A late \in early + 1..Len(s) : Before(s[early], s[late])

\* The position is that in the whole sequence, or 0.
SelectInSubSeq(s, from, to, Fits(_)) ==
    FoldLeft(LAMBDA found, at : IF found = 0 /\ Fits(s[at]) THEN at ELSE found, 0, NativeElements(from..to))
SelectLastInSubSeq(s, from, to, Fits(_)) ==
    FoldRight(LAMBDA at, found : IF found = 0 /\ Fits(s[at]) THEN at ELSE found, NativeElements(from..to), 0)
SelectInSeq(s, Fits(_)) == SelectInSubSeq(s, 1, Len(s), Fits)
SelectLastInSeq(s, Fits(_)) == SelectLastInSubSeq(s, 1, Len(s), Fits)

Cons(item, s) == <<item>> \o s
Snoc(item, s) == Append(s, item)
Front(s) == Take(s, Len(s) - 1)
Last(s) == s[Len(s)]
InsertAt(s, at, item) == Append(Take(s, at - 1), item) \o Drop(s, at - 1)
ReplaceAt(s, at, item) == [s EXCEPT ![at] = item]
ReplaceAll(s, old, new) == [at \in 1..Len(s) |-> IF s[at] # old THEN s[at] ELSE new]
RemoveAt(s, at) == Take(s, at - 1) \o Drop(s, at)
Remove(s, item) == SelectSeq(s, LAMBDA other : other # item)
RemoveFirstMatch(s, Fits(_)) == LET at == SelectInSeq(s, Fits) IN IF at = 0 THEN s ELSE RemoveAt(s, at)
RemoveFirst(s, item) == RemoveFirstMatch(s, LAMBDA other : other = item)

IsPrefix(part, whole) == Len(part) <= Len(whole) /\ Take(whole, Len(part)) = part
IsSuffix(part, whole) == Len(part) <= Len(whole) /\ Drop(whole, Len(whole) - Len(part)) = part
IsStrictPrefix(part, whole) == Len(part) < Len(whole) /\ IsPrefix(part, whole)
IsStrictSuffix(part, whole) == Len(part) < Len(whole) /\ IsSuffix(part, whole)
Prefixes(s) == {Take(s, count) : count \in 0..Len(s)}
Suffixes(s) == {Drop(s, count) : count \in 0..Len(s)}
LongestCommonPrefix(all) ==
    LET any == CHOOSE s \in all : TRUE
    IN  Take(any, Max({count \in 0..Len(any) : \A s \in all : IsPrefix(Take(any, count), s)}))
CommonPrefixes(all) == IF all = {} THEN {} ELSE Prefixes(LongestCommonPrefix(all))

SeqMod(number, length) == ((number - 1) % length) + 1
FlattenSeq(parts) == IF Len(parts) = 0 THEN parts ELSE FoldLeft(LAMBDA whole, part : whole \o part, parts[1], Tail(parts))
Zip(left, right) == [at \in 1..Min({Len(left), Len(right)}) |-> <<left[at], right[at]>>]
Interleave(left, right) ==
    LET Item(at) == IF at % 2 = 1 THEN left[(at + 1) \div 2] ELSE right[at \div 2]
    IN  CASE Len(left) = Len(right) -> IF Len(left) = 0 THEN << << >>, << >> >> ELSE [at \in 1..2 * Len(left) |-> <<Item(at)>>]

SubSeqs(s) == UNION {Suffixes(prefix) : prefix \in Prefixes(s)}
AllSubSeqs(s) == FoldLeft(LAMBDA found, item : found \cup {Append(part, item) : part \in found}, {<< >>}, s)

LOCAL Starts(part, whole) == {at \in 1..Len(whole) - Len(part) + 1 : SubSeq(whole, at, at + Len(part) - 1) = part}
IndexFirstSubSeq(part, whole) == Min(Starts(part, whole))
ReplaceSubSeqAt(at, new, old, whole) == Take(whole, at - 1) \o new \o Drop(whole, at - 1 + Len(old))
ReplaceFirstSubSeq(new, old, whole) ==
    LET starts == Starts(old, whole) IN IF starts = {} THEN whole ELSE ReplaceSubSeqAt(Min(starts), new, old, whole)
\* An empty part stands before each item. The pair is what has been written, and how much of the whole that covers.
ReplaceAllSubSeqs(new, old, whole) ==
    LET Step(so, at) == IF at <= so[2] THEN so ELSE <<so[1] \o SubSeq(whole, so[2] + 1, at - 1) \o new, at - 1 + Len(old)>>
        done == FoldLeft(Step, <<Take(whole, 0), 0>>, NativeElements(Starts(old, whole) \cap 1..Len(whole)))
    IN  IF old = whole THEN new ELSE IF old = new THEN whole ELSE done[1] \o Drop(whole, done[2])
====
