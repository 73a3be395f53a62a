---- MODULE IOUtils ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE Natives
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC
CONSTANT atoi(_)
\* These can be named, but not evaluated: a check runs no command, and reads neither files nor the environment.
CONSTANTS IOExec(_), IOEnvExec(_, _), IOExecTemplate(_, _), IOEnvExecTemplate(_, _, _), IOEnv,
          IODeserialize(_, _), Deserialize(_, _), Serialize(_, _, _)

IOSerialize(value, file, isCompressed) == TRUE
zeroPadN(number, width) ==
    LET digits == ToString(number) IN NativeFold(digits, NativeElements(Len(digits) + 1..width), \E text, turn : "0" \o text)
====
