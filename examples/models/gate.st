(* A car park's barrier. It opens for a ticket, and closes two seconds after the car has passed. *)

TYPE Position : (Closed, Opening, Open, Closing); END_TYPE

FUNCTION_BLOCK Drive
    VAR_INPUT raise : BOOL; END_VAR
    VAR_OUTPUT position : Position; END_VAR
    VAR travel : TON; END_VAR

    travel(IN := position = Opening OR position = Closing, PT := T#1500ms);
    CASE position OF
        Closed: IF raise THEN position := Opening; END_IF
        Opening: IF travel.Q THEN position := Open; END_IF
        Open: IF NOT raise THEN position := Closing; END_IF
        Closing: IF travel.Q THEN position := Closed; END_IF
    END_CASE
END_FUNCTION_BLOCK

PROGRAM Gate
    VAR
        ticket AT %IX0.0 : BOOL;
        car AT %IX0.1 : BOOL;
        green AT %QX0.0 : BOOL;
        hold : TOF;
        arm : Drive;
    END_VAR

    hold(IN := ticket OR car AND green, PT := T#2s);
    arm(raise := hold.Q);
    green := arm.position = Open;
END_PROGRAM

CONFIGURATION Plant
    RESOURCE Main ON PLC
        TASK Cyclic(INTERVAL := T#100ms, PRIORITY := 1);
        PROGRAM Entrance WITH Cyclic : Gate;
    END_RESOURCE
END_CONFIGURATION
