// #Sireum #Logika
import org.sireum._

@strictpure def sorted(a: ISZ[Z]): B =
  All(0 until a.size)(i => All(i until a.size)(j => a(i) <= a(j)))

// The index of the key, or -1.
@pure def search(a: ISZ[Z], key: Z): Z = {
  Contract(
    Requires(sorted(a)),
    Ensures(
      -1 <= Res & Res < a.size,
      Res >= 0 ___>: a(Res) == key,
      Res < 0 ___>: All(a)(element => element != key)
    )
  )
  var low: Z = 0
  var high: Z = a.size
  while (low < high) {
    Invariant(
      Modifies(low, high),
      0 <= low & low <= high & high <= a.size,
      All(0 until low)(i => a(i) < key),
      All(high until a.size)(i => a(i) > key)
    )
    val middle = (low + high) / 2
    if (a(middle) < key) {
      low = middle + 1
    } else if (a(middle) > key) {
      high = middle
    } else {
      return middle
    }
  }
  return -1
}

assert(search(ISZ(2, 3, 5, 7, 11), 7) == 3)
