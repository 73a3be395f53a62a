---- MODULE Naturals ----
\* In the built-in modules, a CONSTANT is an operator that the evaluator implements.
CONSTANTS Nat, _ + _, _ - _, _ * _, _ ^ _, _ < _, _ > _, _ <= _, _ >= _, _ % _, _ \div _, _ .. _
====
