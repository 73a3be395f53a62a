---- MODULE Bags ----
EXTENDS TLC
LOCAL INSTANCE Naturals
LOCAL INSTANCE Natives

EmptyBag == << >>
\* A configuration may make Nat smaller, which must not reach here.
IsABag(bag) == \A item \in DOMAIN bag : bag[item] \in 1..2147483647
BagToSet(bag) == DOMAIN bag
SetToBag(set) == [item \in set |-> 1]
BagIn(item, bag) == item \in DOMAIN bag
CopiesIn(item, bag) == IF item \in DOMAIN bag THEN bag[item] ELSE 0
BagCardinality(bag) == NativeSum(bag)

LOCAL WithoutZeros(counts) == [item \in {each \in DOMAIN counts : counts[each] > 0} |-> counts[item]]

one (+) other == [item \in DOMAIN one \cup DOMAIN other |-> CopiesIn(item, one) + CopiesIn(item, other)]
one (-) other == WithoutZeros([item \in DOMAIN one |-> one[item] - CopiesIn(item, other)])
one \sqsubseteq other == \A item \in DOMAIN one : one[item] <= CopiesIn(item, other)

BagUnion(bags) ==
    [item \in UNION {DOMAIN bag : bag \in bags} |-> NativeSum([bag \in bags |-> CopiesIn(item, bag)])]

SubBag(bag) ==
    LET most == CHOOSE n \in {0} \cup {bag[item] : item \in DOMAIN bag} : \A item \in DOMAIN bag : bag[item] <= n
    IN  {WithoutZeros(counts) : counts \in {f \in [DOMAIN bag -> 0..most] : \A item \in DOMAIN bag : f[item] <= bag[item]}}

BagOfAll(Image(_), bag) ==
    [image \in {Image(item) : item \in DOMAIN bag} |->
        NativeSum([item \in DOMAIN bag |-> IF Image(item) = image THEN bag[item] ELSE 0])]
====
