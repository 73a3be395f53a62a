---- MODULE TLCExt ----
LOCAL INSTANCE TLC
CONSTANTS AssertError(_, _), Trace, CounterExample, ToTrace(_), TLCModelValue(_), TLCFP(_), PickSuccessor(_)
CONSTANT TLCEvalDefinition(_)

AssertEq(one, other) == one = other
TLCDefer(expression) == TRUE
TLCNoOp(value) == value
TLCCache(expression, closure) == expression
TLCGetOrDefault(register, default) == TLCGet(register)
TLCGetAndSet(register, Combine(_, _), value, default) == TLCGet(register)
====
