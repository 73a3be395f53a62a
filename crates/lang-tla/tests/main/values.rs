//! Expressions, with the values and the errors that TLC gives them.

use certes_lang_tla::{Budget, Options, Verdict};

use crate::{check, error, instance, specification};

#[track_caller]
fn assert_true(definitions: &str, config: &str, facts: &str) {
    for fact in facts.lines().filter(|line| !line.trim().is_empty()) {
        assert!(check(&format!("{definitions}\nASSUME {fact}"), config).holds(), "{fact}");
        assert!(check(&format!("{definitions}\nASSUME ~({fact})"), config).refuted().is_some(), "{fact}");
    }
}

#[test]
fn numbers_and_strings() {
    let facts = r#"
        (-7) \div 2 = -4 /\ (-7) % 2 = 1 /\ -7 \div 2 = -3 /\ -2^2 = -4 /\ 7 \div (-2) = -4
        2147483646 + 1 = 2147483647 /\ 2^30 > 2^29 /\ -2147483647 - 1 < -2^29 /\ 2^30 - 2^30 = 0
        (CHOOSE n \in {2^30, 5, -(2^30)} : TRUE) = -(2^30)
        <<\b101, \o17, \hFF>> = <<5, 15, 255>> /\ +(1, 2) = 3
        Len("abc") = 3 /\ "ab" \o "c" = "abc" /\ Tail("abc") = "bc" /\ SubSeq("abc", 2, 2) = "b"
        ToString(<<1, {"a"}, [k |-> TRUE]>>) = "<<1, {\"a\"}, [k |-> TRUE]>>"
        ∀ n ∈ 1‥3 : n ≤ 3 ∧ ¬(n ∉ ℕ) ∧ ⟨n⟩ ≠ ⟨⟩"#;
    assert_true("", "", facts);
}

#[test]
fn recursive_operators_take_operators() {
    let definitions = r"
        RECURSIVE Reduce(_, _, _), Twice(_, _, _)
        Reduce(set, Op(_, _), total) ==
            IF set = {} THEN total ELSE LET one == CHOOSE n \in set : TRUE IN Reduce(set \ {one}, Op, Op(one, total))
        Scaled(set, k) == Reduce(set, LAMBDA n, total : k * n + total, 0)
        Twice(F(_), n, x) == IF n = 0 THEN F(x) ELSE Twice(LAMBDA y : F(F(y)), n - 1, x)";
    let facts = r"
        Reduce(1..4, +, 0) = 10 /\ Reduce(1..4, *, 1) = 24
        \A k \in 1..3, top \in 2..3 : Scaled(1..top, k) * 2 = k * top * (top + 1)
        \A k \in 1..2 : Reduce(1..3, LAMBDA n, total : total + Scaled(1..n, k), 0) = 10 * k";
    assert_true(definitions, "", facts);
    let endless = error(&format!("{definitions}\nASSUME Twice(LAMBDA y : y + 1, 3, 0) = 8"), "");
    assert!(endless.contains("pass on the operators"), "{endless}");

    let steps = r"VARIABLE x
        RECURSIVE Some(_, _)
        Some(A(_), n) == n > 0 /\ (A(n) \/ Some(A, n - 1))
        Init == x = 0
        Next == Some(LAMBDA n : x' = Reduce(1..n, LAMBDA m, total : total + m + x, 0) % 7, 2)";
    assert_eq!(crate::states(&format!("{definitions}\n{steps}"), "INIT Init NEXT Next"), 7);
}

#[test]
fn tuples_records_and_sequences_are_functions() {
    let facts = r#"
        <<7, 8>> = [i \in 1..2 |-> i + 6] /\ [a |-> 1] = [k \in {"a"} |-> 1] /\ << >> = [i \in {} |-> 1]
        Len(2 :> 5 @@ 1 :> 4) = 2 /\ (1 :> 1 @@ 1 :> 2)[1] = 1 /\ 1..0 = {}
        DOMAIN [a \in {1}, b \in {2} |-> 0] = {<<1, 2>>} /\ [a, b \in 1..2 |-> a - b][2, 1] = 1
        {1} \X {2} \X {3} = {<<1, 2, 3>>} /\ ({1} \X {2}) \X {3} = {<< <<1, 2>>, 3>>}
        [<<1, 2>> EXCEPT ![1] = @ + 1, ![1] = @ * 5, ![9] = 0] = <<10, 2>>
        [[a |-> <<[b |-> 1]>>] EXCEPT !.a[1].b = @ + 1].a[1].b = 2
        {a + b + c : <<a, b>> \in {<<1, 2>>}, c \in {10, 20}} = {13, 23}
        SubSeq(<<1, 2>>, 5, 2) = << >> /\ SelectSeq(<<3, 1, 4>>, LAMBDA n : n > 1) = <<3, 4>>
        SortSeq(<<3, 1, 2, 1>>, <) = <<1, 1, 2, 3>> /\ Cardinality(Permutations(1..4)) = 24
        BagCardinality(SetToBag({1, 2}) (+) SetToBag({2})) = 3 /\ SetToBag({1}) (-) SetToBag({1}) = EmptyBag
        Cardinality(SubBag(1 :> 2 @@ 2 :> 1)) = 6 /\ BagOfAll(LAMBDA n : 0, 1 :> 2 @@ 2 :> 1) = (0 :> 3)"#;
    assert_true("", "", facts);
}

#[test]
fn infinite_and_huge_sets_are_never_listed() {
    let facts = r#"
        <<1, 2>> \in Seq(Nat) /\ <<-1>> \notin Seq(Nat) /\ [a |-> 1] \in [a : Nat] /\ {-1} \in SUBSET Int
        <<1>> \in [{1} -> Nat \ {0}] /\ <<0>> \notin [{1} -> Nat \ {0}] /\ "none" \in Nat \cup {"none"}
        4 \in {n \in Nat : n % 2 = 0} /\ Nat \cap {-1, 1} = {1} /\ ~IsFiniteSet(Nat) /\ Seq({}) = {<< >>}
        <<1, 2>> \in UNION {[1..n -> Nat] : n \in 1..3} /\ [n \in Nat |-> n + 1][41] = 42
        Cardinality(SUBSET (1..30)) = 2^30 /\ Cardinality(1..2000000000) = 2000000000
        \E f \in [1..12 -> 1..12] : f[12] = 3
        Has(3, {n \in Nat : n > 2}) /\ \A k \in 1..3 : Has(k, {n \in Nat : n > k}) = FALSE
        [[n \in Nat |-> 0] EXCEPT ![2] = @ + 1][2] = 1"#;
    assert_true("RECURSIVE Has(_, _)\nHas(n, set) == n \\in set", "", facts);
}

#[test]
fn an_infinite_value_may_be_built_from_an_earlier_one_of_the_same_expression() {
    let definitions = r"
        RECURSIVE Sums(_, _), Without(_, _), Near(_, _)
        Sums(n, f) == IF n = 0 THEN f ELSE Sums(n - 1, [x \in Nat |-> f[x + 1] + x])
        Without(n, set) == IF n = 0 THEN set ELSE Without(n - 1, {x \in Nat : x + 1 \in set /\ x # 1})
        Near(n, set) == IF n = 0 THEN set ELSE Near(n - 1, {x \in Nat : \E d \in 0..1 : x + d \in set /\ d = 1})";
    let facts = r"
        Sums(2, [x \in Nat |-> 0])[0] = 1 /\ Sums(3, [x \in Nat |-> 0])[10] = 33
        1 \notin Without(2, Nat) /\ 0 \notin Without(2, Nat) /\ 2 \in Without(2, Nat)
        5 \notin Near(2, {6}) /\ 4 \in Near(2, {6})";
    assert_true(definitions, "", facts);
}

#[test]
fn operators_are_lazy_and_may_recur() {
    let definitions = r"
        First(a, b) == a
        Twice(F(_), n) == F(F(n))
        a (.) b == a * b + 1
        RECURSIVE Even(_), Odd(_), Last(_, _)
        Even(n) == n = 0 \/ Odd(n - 1)
        Odd(n) == n # 0 /\ Even(n - 1)
        Last(s, head) == IF s = << >> THEN 0 ELSE IF Len(s) = 1 THEN head ELSE Last(Tail(s), s[2])
        fib[n \in Nat] == IF n < 2 THEN n ELSE fib[n - 1] + fib[n - 2]
        Fold(F(_, _), base, set) ==
            LET RECURSIVE Go(_)
                Go(rest) == IF rest = {} THEN base ELSE LET x == CHOOSE x \in rest : TRUE IN F(x, Go(rest \ {x}))
            IN Go(set)
        Parts == (one :: 1 = 1) /\ 2 = 3";
    let facts = r"
        First(1, 1 \div 0) = 1 /\ Twice(LAMBDA n : Twice(LAMBDA m : m + n, 0), 1) = 4 /\ 2 (.) 3 = 7
        Even(20000) /\ Odd(7) /\ Last(<< >>, Head(<< >>)) = 0 /\ fib[45] = 1134903170
        Fold(+, 0, 1..10) = 55 /\ Fold(LAMBDA x, sum : sum + Fold(+, 0, 1..x), 0, 1..3) = 10
        (CASE FALSE -> 1 [] TRUE -> 2 [] TRUE -> 3) = 2 /\ [n \in 0..2 |-> 4 \div n][2] = 2
        Parts!one";
    assert_true(definitions, "", facts);
}

#[test]
fn choose_follows_the_order_of_tlc() {
    let facts = r#"
        Least(S) = Q /\ Least({"zebra", "ant"}) = "zebra" /\ Least(BOOLEAN) = FALSE
        Least({{1, 2}, {3}}) = {3} /\ Least({<<1, 1>>, <<2>>}) = <<2>> /\ Least({1, Q}) = Q
        Least({set \in SUBSET (1..3) : 3 \in set /\ set # {3}}) = {1, 3} /\ Q # 1 /\ Q \notin Nat"#;
    assert_true(
        "CONSTANTS S, Q\nLeast(set) == CHOOSE x \\in set : TRUE",
        "CONSTANTS S = {q, b, k} Q = q",
        facts,
    );
}

#[test]
fn bullets_nest_by_column() {
    let list = |indent| format!("ASSUME /\\ \\/ TRUE\n          \\/ TRUE\n{:indent$}/\\ FALSE", "");
    assert!(check(&list(7), "").refuted().is_some());
    assert!(check(&list(13), "").holds());
}

#[test]
fn what_has_no_value_is_an_error() {
    for (fact, message) in [
        (r#"1 = "a""#, "cannot compare"),
        (r#"{1, "a"} = {}"#, "cannot compare"),
        ("<<1>> = [a |-> 1]", "cannot compare"),
        ("2147483647 + 1 > 0", "overflows"),
        ("7 % (-2) = 1", "undefined"),
        ("0^0 = 1", "undefined"),
        ("<<1>>[2] = 1", "2 is not in the domain of <<1>>"),
        (r#""abc"[1] = "a""#, "expected a function"),
        ("Head(<< >>) = 1", "empty sequence"),
        ("CASE FALSE -> TRUE", "no arm"),
        (r"(CHOOSE n \in {} : TRUE) = 1", "no element"),
        (r"(CHOOSE n : n \notin {}) = 1", "needs a set"),
        (r"\A n \in Nat : n >= 0", "infinite"),
        (r"\E n \in Nat \ {0} : n = 1", "infinite"),
        (r"Cardinality({n \in Nat : n < 3}) = 3", "infinite"),
        (r"Nat = Nat \cup {0}", "cannot compare"),
        (r"Cardinality({Nat, Nat \cup {0}}) = 2", "infinite"),
        (r"\A n \in {1} : Cardinality({Nat, Nat \cup {n}} \X {n}) = 2", "infinite"),
        (r"\A n \in {1} : Cardinality(SUBSET {Nat, Nat \cup {n}}) = 4", "infinite"),
        (r"\A n \in {1} : Cardinality([{Nat, Nat \cup {n}} -> 1..2]) = 4", "infinite"),
        (r"\A <<a, b>> \in {<<1, 2, 3>>} : a < b", "a tuple of 2"),
        (r"TRUE /\ TRUE \/ TRUE", "need parentheses"),
        ("1 = 1 = 1", "need parentheses"),
        ("1 /\\ 1 = 1", "expected TRUE or FALSE"),
        ("LET RECURSIVE F(_) F(n) == F(n + 1) IN F(0)", "deeper than the limit"),
    ] {
        let found = error(&format!("ASSUME {fact}"), "");
        assert!(found.contains(message), "{fact}: {found}");
    }
    assert!(error("CONSTANTS A, B ASSUME A # B", "CONSTANTS A = A_1 B = B_1").contains("cannot compare"));
}

#[test]
fn deep_input_is_handled_or_refused_without_overflowing_the_stack() {
    let nested = format!("ASSUME {}1{} = 1", "(".repeat(5_000), ")".repeat(5_000));
    assert!(specification(&nested).diagnostics()[0].message().contains("nested more deeply"));

    let chain = String::from_iter((1..3_000).map(|n| format!("D{n}(v) == D{}(v + 1) + 0\n", n - 1)));
    let doubling = String::from_iter((1..25).map(|n| format!("E{n} == E{0} - E{0}\n", n - 1)));
    let body = format!(
        "VARIABLE x\nD0(v) == v\n{chain}E0 == x\n{doubling}I == x = 0\nN == x' = x\nInv == D2999(x) = 2999 /\\ E24 = 0"
    );
    assert_eq!(crate::states(&body, "INIT I NEXT N INVARIANT Inv"), 1);

    let tower = "VARIABLES x, n I == x = << >> /\\ n = 0 N == x' = <<x>> /\\ n' = n + 1 Inv == n < 300";
    assert_eq!(
        crate::counterexample(&check(tower, "INIT I NEXT N INVARIANT Inv")).states[300][0].text.len(),
        4 * 301
    );
}

#[test]
fn a_long_evaluation_ends_with_its_budget() {
    let mut endless = instance(r"ASSUME \A a, b, c \in 1..100000 : a + b + c > 0", "").unwrap();
    let budget = Budget::unlimited().with_time(std::time::Duration::from_millis(20));
    assert!(matches!(
        endless.check(&Options::default(), &budget).unwrap().findings()[0].verdict(),
        Ok(&Verdict::Unknown(_))
    ));
}

#[test]
fn a_minus_does_not_regroup_the_operators_around_it() {
    assert_true("", "", r"12 \div -2 + 1 = -5 /\ 2 * -3 * 4 = -24 /\ 2 * -3 ^ 2 = -18 /\ 1 - -2 * 3 = 7");
    for fact in [r"12 \div -2 * 3 = -2", r"7 * -3 \div 2 = -7"] {
        assert!(error(&format!("ASSUME {fact}"), "").contains("need parentheses"), "{fact}");
    }
}

#[test]
fn choose_does_not_depend_on_where_an_infinite_set_is_written() {
    assert_true("", "", r"-1 \in CHOOSE s \in {Nat, Int} : -2 \in s");
    assert!(error(r"ASSUME -1 \in CHOOSE s \in {Int, Nat} : TRUE", "").contains("cannot choose among"));
}

#[test]
fn sorting_breaks_ties_as_tlc_does() {
    let facts = r"
        SortSeq(<<3, 1, 2>>, LAMBDA a, b : a % 2 < b % 2) = <<2, 3, 1>>
        SortSeq(<<3, 1, 2>>, LAMBDA a, b : a % 2 <= b % 2) = <<2, 1, 3>>";
    assert_true("", "", facts);
}

#[test]
fn a_subexpression_name_selects_its_own_part_or_none() {
    let definitions = r"
        List == /\ TRUE
                /\ TRUE
                /\ FALSE
        Row == TRUE /\ TRUE /\ FALSE
        Fair == WF_<<7>>(TRUE)
        Twice == (a :: (b :: 1)) + (b :: 2)
        Heads == SelectSeq(<< >>, Head)";
    assert_true(definitions, "", r"List!2 /\ ~List!3 /\ Fair!1 = <<7>> /\ Twice!a = 1");
    for fact in ["Row!2", "Twice!b = 1", "Heads!2"] {
        assert!(error(&format!("{definitions}\nASSUME {fact}"), "").contains("subexpression name"), "{fact}");
    }
}

#[test]
fn what_is_picked_from_a_vast_set_is_given_up_early() {
    let fact = r#"{n \in 1..2000000000 : n < 1100000 \/ Assert(FALSE, "too far")} = {}"#;
    assert!(error(&format!("ASSUME {fact}"), "").contains("too large to list"));
}
