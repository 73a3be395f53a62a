(* Blocks of process control, which behave as those that come with MatIEC and OpenPLC. *)

FUNCTION_BLOCK HYSTERESIS
    VAR_INPUT XIN1, XIN2, EPS : REAL; END_VAR
    VAR_OUTPUT Q : BOOL; END_VAR
    Q := SEL(Q, XIN1 > XIN2 + EPS, XIN1 >= XIN2 - EPS);
END_FUNCTION_BLOCK

FUNCTION_BLOCK INTEGRAL
    VAR_INPUT RUN, R1 : BOOL; XIN, X0 : REAL; CYCLE : TIME; END_VAR
    VAR_OUTPUT Q : BOOL; XOUT : REAL; END_VAR
    XOUT := SEL(R1, XOUT + SEL(RUN, 0.0, TIME_TO_REAL(CYCLE) * XIN), X0);
    Q := NOT R1;
END_FUNCTION_BLOCK

FUNCTION_BLOCK DERIVATIVE
    VAR_INPUT RUN : BOOL; XIN : REAL; CYCLE : TIME; END_VAR
    VAR_OUTPUT XOUT : REAL; END_VAR
    VAR ago1, ago2, ago3 : REAL; END_VAR
    XOUT := 0.0;
    IF RUN THEN
        (* The slope of the line that best fits the last four samples. *)
        XOUT := (0.3 * (XIN - ago3) + 0.1 * (ago1 - ago2)) / TIME_TO_REAL(CYCLE);
    END_IF;
    ago3 := SEL(RUN, XIN, ago2);
    ago2 := SEL(RUN, XIN, ago1);
    ago1 := XIN;
END_FUNCTION_BLOCK

FUNCTION_BLOCK PID
    VAR_INPUT AUTO : BOOL; PV, SP, X0, KP, TR, TD : REAL; CYCLE : TIME; END_VAR
    VAR_OUTPUT XOUT : REAL; END_VAR
    VAR area : INTEGRAL; slope : DERIVATIVE; END_VAR
    VAR_TEMP excess : REAL; END_VAR
    excess := PV - SP;
    area(AUTO, NOT AUTO, excess, (X0 - excess) * TR, CYCLE);
    slope(AUTO, excess, CYCLE);
    XOUT := (excess + area.XOUT / TR + TD * slope.XOUT) * KP;
END_FUNCTION_BLOCK

FUNCTION_BLOCK RAMP
    VAR_INPUT RUN : BOOL; X0, X1 : REAL; TR, CYCLE : TIME; END_VAR
    VAR_OUTPUT BUSY : BOOL; XOUT : REAL; END_VAR
    VAR origin : REAL; elapsed : TIME; END_VAR
    IF NOT RUN THEN
        origin := X0;
        elapsed := T#0s;
    END_IF;
    BUSY := RUN AND elapsed < TR;
    XOUT := SEL(RUN, X0, X1);
    IF BUSY THEN
        XOUT := origin + TIME_TO_REAL(elapsed) / TIME_TO_REAL(TR) * (X1 - origin);
        elapsed := elapsed + CYCLE;
    END_IF;
END_FUNCTION_BLOCK
