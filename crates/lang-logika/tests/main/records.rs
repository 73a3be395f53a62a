//! Mutable classes.

use crate::verify;

const TANK: &str = "@record class Tank(var level: Z, var spills: Z, val marks: ZS) { \
    def fill(n: Z): Unit = { Contract(Modifies(level), Ensures(level == In(level) + n)); level = level + n } }";

#[test]
fn assignment_copies_a_record_and_a_call_shares_it() {
    verify(&format!(
        "{TANK}
         @record class Plant(val main: Tank, val spare: Tank)
         def pour(from: Tank, into: Tank): Unit = {{
           Contract(Modifies(from.level, into), Ensures(from.level == 0, into.level == In(into.level + from.level)))
           into.fill(from.level)
           from.level = 0
         }}
         val marks = ZS(1)
         val tank = Tank(1, 5, marks)
         val plant = Plant(tank, tank)
         marks(0) = 2
         plant.main.fill(2)
         pour(plant.main, plant.spare)
         assert(tank == Tank(1, 5, ZS(1)) && plant.main == Tank(0, 5, ZS(1)) && plant.spare.level == 4)
         assert(plant.spare.marks.size == 1)
         assert(tank.level == plant.main.level) // fails"
    ));
}

#[test]
fn a_field_that_is_not_listed_is_kept() {
    verify(
        "@record class Meter(var low: Z) {
           var high: Z = low + 1
           val unit: Z = 1 / (high - low)
           def run(n: Z): Unit = {
             Contract(Modifies(low), Ensures(high == In(high)))
             while (low < n) {
               Invariant(Modifies(low))
               low = low + 1
             }
           }
           def slip(): Unit = {
             Contract(Modifies(low)) // fails
             high = 0
           }
           def look(): Unit = {
             low = 0 // unproved
           }
         }
         val m = Meter(3)
         m.run(9)
         assert(m.high == 4)",
    );
}

#[test]
fn a_method_restores_the_invariant_of_its_record() {
    verify(
        "@record class Purse(var coins: Z) {
           @spec def solvent = Invariant(coins >= 0)
           def swap(): Unit = {
             Contract(Modifies(coins))
             coins = coins - 1
             coins = coins + 1
             Deduce(|- (coins == Old(coins) + 1))
             println(s\"${coins} of $this\")
           }
           def pay(): Unit = { // fails
             Contract(Modifies(coins))
             coins = coins - 1
           }
         }
         def rob(p: Purse): Unit = {
           Contract(Modifies(p))
           p.swap()
           assert(p.coins >= 0)
           p.coins = p.coins - 1 // fails
           p.coins = 0
         }",
    );
}

#[test]
fn ghost_code_may_write_a_spec_field_which_starts_with_any_value() {
    verify(
        "@record class Door() {
           @spec var uses: Z = $
           def open(): Unit = {
             Contract(Modifies(uses), Ensures(uses == In(uses) + 1))
             Spec { uses = uses + 1 }
           }
         }
         val front = Door()
         val back = Door()
         Deduce(|- (front.uses == back.uses)) // fails",
    );
}
