use crate::verify;

#[test]
fn members_are_found_by_scope_and_by_import() {
    verify(
        "val step = 100
         object Clock {
           val step: Z = 2
           var now: Z = 0
           @spec def forward = Invariant(now >= 0)
           object Face { @strictpure def shown(now: Z): Z = now + step }
           @datatype class Alarm(now: Z) { @strictpure def later: Alarm = Alarm(now + step) }
           def tick(): Unit = {
             Contract(Modifies(now), Ensures(now == In(now) + step))
             now = now + step
           }
         }
         import Clock.{tick, Alarm}
         tick()
         Clock.tick()
         assert(Clock.now == 4 && Clock.Face.shown(1) == 3 && Alarm(7).later == Clock.Alarm(9) && step == 100)
         def later(): Unit = {
           import Clock._
           assert(now >= 0)
           assert(now == 4) // fails
         }",
    );
}

#[test]
fn a_package_of_objects_is_verified_method_by_method() {
    verify(
        "package shop.stock
         object Shelf {
           var items: Z = 0
           @spec def neverOwed = Invariant(items >= 0) // fails
           def take(): Unit = {
             Contract(Modifies(Shelf.items))
             items = items - 1
           }
         }",
    );
}
