// #Sireum #Logika
import org.sireum._

// It is shown to terminate, since `n` falls at each call.
@strictpure def sumBelow(a: ZS, n: Z): Z =
  if (n <= 0 | n > a.size) 0 else sumBelow(a, n - 1) + a(n - 1)

@pure def sum(a: ZS): Z = {
  Contract(Ensures(Res == sumBelow(a, a.size)))
  var total: Z = 0
  var i: Z = 0
  while (i < a.size) {
    Invariant(Modifies(total, i), 0 <= i & i <= a.size, total == sumBelow(a, i))
    total = total + a(i)
    i = i + 1
  }
  return total
}

assert(sum(ZS(1, 2, 3, 4)) == 10)
