// #Sireum #Logika
import org.sireum._

def exchange(a: ZS, i: Z, j: Z): Unit = {
  Contract(
    Requires(a.isInBound(i), a.isInBound(j)),
    Modifies(a),
    Ensures(a == In(a)(i ~> In(a)(j), j ~> In(a)(i)))
  )
  val first = a(i)
  a(i) = a(j)
  a(j) = first
}

def sort(a: ZS): Unit = {
  Contract(
    Modifies(a),
    Ensures(All(0 until a.size)(i => All(i until a.size)(j => a(i) <= a(j))))
  )
  var done: Z = 0
  while (done < a.size) {
    Invariant(
      Modifies(a, done),
      0 <= done & done <= a.size,
      All(0 until done)(i => All(i until a.size)(j => a(i) <= a(j)))
    )
    var least = done
    var next = done + 1
    while (next < a.size) {
      Invariant(
        Modifies(least, next),
        done <= least & least < next & next <= a.size,
        All(done until next)(k => a(least) <= a(k))
      )
      if (a(next) < a(least)) {
        least = next
      }
      next = next + 1
    }
    exchange(a, done, least)
    done = done + 1
  }
}
