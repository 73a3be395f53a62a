---- MODULE Folds ----
LOCAL INSTANCE Natives
LOCAL INSTANCE Sequences

\* The element that is picked first is combined last.
MapThenFoldSet(Combine(_, _), start, Image(_), Pick(_), set) ==
    LET Take(rest, taken) == LET next == Pick(rest) IN <<rest \ {next}, <<next>> \o taken>>
        order == NativeFold(<<set, << >> >>, NativeElements(set), \E both, turn : Take(both[1], both[2]))[2]
    IN  NativeFold(start, order, \E total, item : Combine(Image(item), total))
====
