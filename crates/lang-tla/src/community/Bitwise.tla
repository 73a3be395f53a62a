---- MODULE Bitwise ----
LOCAL INSTANCE Integers
CONSTANTS _ & _, _ | _, _ ^^ _, shiftR(_, _)

\* Only the bits up to the highest that is set are turned.
Not(number) == IF number <= 0 THEN 0 ELSE number ^^ shiftR(2147483647, CHOOSE by \in 0..30 : shiftR(number, 30 - by) > 0)
====
