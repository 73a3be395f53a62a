---- MODULE Lock ----
\* Fischer's lock. A thread that sees it free claims it within Write, and waits for longer than that before it looks again.
EXTENDS Naturals
CONSTANTS Threads, Write, Wait
VARIABLES owner, pc, since, now

Init == owner = 0 /\ pc = [t \in Threads |-> "look"] /\ since = [t \in Threads |-> 0] /\ now = 0

Go(t, from, to) == /\ pc[t] = from
                   /\ pc' = [pc EXCEPT ![t] = to]
                   /\ since' = [since EXCEPT ![t] = 0]
                   /\ UNCHANGED now

Look(t)  == owner = 0 /\ Go(t, "look", "claim") /\ UNCHANGED owner
Claim(t) == Go(t, "claim", "check") /\ owner' = t
Check(t) == since[t] >= Wait /\ Go(t, "check", IF owner = t THEN "held" ELSE "look") /\ UNCHANGED owner
Leave(t) == since[t] >= 1 /\ Go(t, "held", "look") /\ owner' = 0

Limit(t) == CASE pc[t] = "check" -> Wait [] pc[t] = "held" -> 1 [] OTHER -> Write
Blocked(t) == pc[t] = "look" /\ owner # 0
Tick == /\ \A t \in Threads : Blocked(t) \/ since[t] < Limit(t)
        /\ since' = [t \in Threads |-> IF Blocked(t) THEN 0 ELSE since[t] + 1]
        /\ now' = now + 1
        /\ UNCHANGED <<owner, pc>>

Next == Tick \/ \E t \in Threads : Look(t) \/ Claim(t) \/ Check(t) \/ Leave(t)
Held == \E t \in Threads : pc[t] = "held"
View == <<owner, pc, since>>
====
