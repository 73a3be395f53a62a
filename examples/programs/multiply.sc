// #Sireum #Logika
import org.sireum._

// Multiplies by repeated addition. Try `--explain 15`, or drop a clause of the invariant.
def multiply(m: Z, n: Z): Z = {
  Contract(
    Requires(n >= 0),
    Ensures(Res == m * n)
  )
  var product: Z = 0
  var i: Z = 0
  while (i < n) {
    Invariant(Modifies(product, i),
      i <= n,
      product == m * i
    )
    product = product + m
    i = i + 1
  }
  return product
}

assert(multiply(6, 7) == 42)
