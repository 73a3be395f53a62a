use crate::verify;

#[test]
fn the_variable_of_a_range_reaches_its_ends_and_nothing_beyond() {
    verify(
        "def inside(n: Z, by: Z): Unit = {
           for (i <- 2 until n) { assert(2 <= i && i < n) }
           for (i <- n to 0 by -1) { assert(0 <= i && i <= n) }
           for (i <- -3 to n by 2) { assert(i != 0 && i != -2) }
           for (i <- 0 until n by by) { assert(by != 0 && (by > 0) == (n > 0)) }
         }
         def first(n: Z): Unit = for (i <- 2 until n) { assert(i > 2) } // fails
         def last(n: Z): Unit = for (i <- 2 to n) { assert(i < n) } // fails
         def lowest(n: Z): Unit = for (i <- n to 0 by -1) { assert(i > 0) } // fails
         def past(a: ISZ[Z]): Unit = for (i <- 0 to a.size) { println(a(i)) } // fails",
    );
}

#[test]
fn an_invariant_holds_one_step_past_the_end() {
    verify(
        "def count(n: Z): Z = {
           Contract(Ensures(Res == (if (n < 0) 0 else 2 * n)))
           var total = 0
           var limit = n
           for (i <- 0 until limit) {
             Invariant(Modifies(total, limit), total == 2 * i)
             total = total + 2
             limit = limit + 1
           }
           return total
         }
         def clear(a: ZS): Unit = {
           Contract(Modifies(a), Ensures(All(a.indices)(k => a(k) == 0)))
           for (i <- a.indices) {
             Invariant(Modifies(a), All(0 until i)(k => a(k) == 0))
             a(i) = 0
           }
         }
         def short(n: Z): Unit = for (i <- 0 until n) {
           Invariant(n <= 0 || i < n) // fails
         }
         def unlisted(): Unit = {
           var x = 0
           for (_ <- 0 until 2) { Invariant(Modifies()); x = 1 } // unproved
         }
         def inferred(a: ZS): Unit = {
           Contract(Modifies(a))
           var x = 0
           for (i <- a.indices) { a(i) = 0; x = 1 }
           assert(x == 0) // fails
         }",
    );
}

#[test]
fn elements_come_in_order_through_their_filters() {
    verify(
        "def has(a: ISZ[Z], x: Z): B = {
           Contract(Ensures(Res == Exists(a.indices)(k => a(k) == x)))
           for (e <- a if e == x) {
             Invariant(All(0 until Idx[Z](e))(k => a(k) != x), e == a(Idx[Z](e)))
             return T
           }
           return F
         }
         def grid(a: ISZ[Z]): Unit = {
           var cells = 0
           for (e <- a; j <- 0 until 3) {
             Invariant(Modifies(cells), cells == 3 * Idx[Z](e))
             Invariant(cells == 3 * Idx[Z](e) + j)
             cells = cells + 1
           }
           assert(cells == 3 * a.size)
           assert(cells != 6) // fails
         }",
    );
}
