---- MODULE BagsExt ----
LOCAL INSTANCE Bags
LOCAL INSTANCE Folds
LOCAL INSTANCE Integers
LOCAL INSTANCE Natives

BagAdd(bag, item) == (item :> CopiesIn(item, bag) + 1) @@ bag
BagRemoveAll(bag, item) == [other \in DOMAIN bag \ {item} |-> bag[other]]
BagRemove(bag, item) == IF CopiesIn(item, bag) = 1 THEN BagRemoveAll(bag, item) ELSE [bag EXCEPT ![item] = @ - 1]

LOCAL Repeat(Combine(_, _), start, item, copies) ==
    NativeFold(start, NativeElements(1..copies), \E total, copy : Combine(total, item))

\* As in TLC, the total is the first argument, and each copy is combined once.
FoldBag(Combine(_, _), start, bag) ==
    NativeFold(start, NativeElements(DOMAIN bag), \E total, item : Repeat(Combine, total, item, bag[item]))
SumBag(bag) == NativeSum([number \in DOMAIN bag |-> number * bag[number]])
ProductBag(bag) == FoldBag(LAMBDA total, factor : total * factor, 1, bag)

\* As in TLC, the copies of each item are folded from `start` by themselves, and `Pick` has no say.
MapThenFoldBag(Combine(_, _), start, Image(_), Pick(_), bag) ==
    LET Copies(item) == Repeat(Combine, start, Image(item), bag[item])
    IN  MapThenFoldSet(Combine, start, Copies, LAMBDA rest : CHOOSE item \in rest : TRUE, DOMAIN bag)
====
