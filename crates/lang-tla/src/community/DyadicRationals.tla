---- MODULE DyadicRationals ----
LOCAL INSTANCE Integers
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC

RECURSIVE Divisor(_, _)
LOCAL Divisor(one, other) == IF other = 0 THEN one ELSE Divisor(other, one % other)
LOCAL Fraction(above, below) == LET common == Divisor(above, below) IN [num |-> above \div common, den |-> below \div common]

Zero == Fraction(0, 1)
One == Fraction(1, 1)
IsDyadicRational(number) == \E power \in 0..30 : number.den = 2^power
Half(number) == Fraction(number.num, 2 * number.den)
Add(one, other) ==
    LET below == IF one.den > other.den THEN one.den ELSE other.den
        Above(number) == number.num * (below \div number.den)
    IN  IF one = Zero THEN other ELSE Fraction(Above(one) + Above(other), below)
PrettyPrint(number) == ToString(number.num) \o (IF number \in {Zero, One} THEN "" ELSE "/" \o ToString(number.den))
====
