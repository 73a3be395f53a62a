// #Sireum #Logika
import org.sireum._

// Wrong: it starts from 0, which a sequence of negative numbers does not hold.
def maximum(a: ZS): Z = {
  Contract(
    Requires(a.size > 0),
    Ensures(Exists(a)(element => element == Res))
  )
  var greatest: Z = 0
  var i: Z = 0
  while (i < a.size) {
    Invariant(Modifies(greatest, i), 0 <= i, greatest == 0 || Exists(a)(element => element == greatest))
    if (a(i) > greatest) {
      greatest = a(i)
    }
    i = i + 1
  }
  return greatest
}
