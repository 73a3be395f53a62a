// #Sireum #Logika
import org.sireum._

// The loop has no invariant, which `certes verify --infer` finds.
def clear(a: ZS): Unit = {
  Contract(Modifies(a), Ensures(All(a.indices)(k => a(k) == 0)))
  var i: Z = 0
  while (i < a.size) {
    a(i) = 0
    i = i + 1
  }
}
