// #Sireum #Logika
import org.sireum._

// Right, but its invariant does not say that `left` stays above -1.
def drain(n: Z): Z = {
  Contract(
    Requires(n >= 0),
    Ensures(Res == n)
  )
  var left = n
  var moved: Z = 0
  while (left > 0) {
    Invariant(Modifies(left, moved), left + moved == n)
    left = left - 1
    moved = moved + 1
  }
  return moved
}
