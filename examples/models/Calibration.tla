---------------------------- MODULE Calibration ----------------------------
(* A sensor's calibration loop. It remembers which of its latest readings  *)
(* were outliers, stops trusting the sensor when too many were, and may    *)
(* then recalibrate.                                                       *)
EXTENDS Naturals, Sequences

CONSTANTS Window,     \* how many readings are remembered
          Warmup,     \* how many are needed for a judgement
          Threshold   \* how many outliers are too many

ASSUME Sizes == Window > 0 /\ Warmup > 0 /\ Threshold \in 1..Window

VARIABLES recent,     \* for each remembered reading, whether it was an outlier
          mode
vars == <<recent, mode>>

Outliers(readings) == Len(SelectSeq(readings, LAMBDA outlier : outlier))
Latest == recent # << >> /\ recent[Len(recent)]

\* CalibrationShortcut.cfg replaces Limit with One, as a hasty implementation might.
Limit == Threshold
One == 1

Judge(readings) == CASE Len(readings) < Warmup      -> "warming"
                     [] Outliers(readings) >= Limit -> "degraded"
                     [] OTHER                       -> "trusted"

Init == recent = << >> /\ mode = "warming"

Read(outlier) ==
    /\ recent' = Append(IF Len(recent) = Window THEN Tail(recent) ELSE recent, outlier)
    /\ mode' = Judge(recent')

Recalibrate == mode = "degraded" /\ recent' = << >> /\ mode' = "warming"

Sense == \E outlier \in BOOLEAN : Read(outlier)
Next == Sense \/ Recalibrate
Spec == Init /\ [][Next]_vars /\ WF_vars(Sense)

TypeOK == recent \in Seq(BOOLEAN) /\ Len(recent) <= Window
Cautious == Len(recent) >= Warmup /\ Outliers(recent) >= Threshold => mode = "degraded"
NoFalseAlarm == mode = "degraded" => Outliers(recent) >= Threshold
WarmsUp == mode = "warming" ~> mode # "warming"
=============================================================================
