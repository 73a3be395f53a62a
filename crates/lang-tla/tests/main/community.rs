//! The community's modules, and TLC's registers. Each expected value is TLC's.

use crate::{check, error, states};

#[track_caller]
fn assume(modules: &[&str], facts: &[&str]) {
    let instances = String::from_iter(modules.iter().map(|module| format!("INSTANCE {module}\n")));
    for fact in facts {
        assert!(check(&format!("{instances} Pair(a, b) == <<a, b>>\nASSUME {fact}"), "").holds(), "{fact}");
    }
}

#[test]
fn folds_take_their_arguments_in_tlcs_order() {
    assume(
        &["SequencesExt", "BagsExt"],
        &[
            "FoldSet(Pair, 0, {2, 1}) = <<2, <<1, 0>> >>",
            "FoldLeft(Pair, 0, <<2, 1>>) = << <<0, 2>>, 1>>",
            "FoldRight(Pair, <<2, 1>>, 0) = <<2, <<1, 0>> >>",
            "FoldSeq(Pair, 0, <<2, 1>>) = <<1, <<2, 0>> >>",
            "FoldBag(Pair, 0, 5 :> 2 @@ 6 :> 1) = << << <<0, 5>>, 5>>, 6>>",
            "MapThenFoldSet(Pair, 0, LAMBDA n : n + 1, Max, {1, 2}) = <<3, <<2, 0>> >>",
            "FoldLeft(+, 0, [n \\in 1..200000 |-> 1]) = 200000",
        ],
    );
}

#[test]
fn sequences_sets_graphs_and_numbers() {
    assume(
        &["Graphs", "Bitwise", "Combinatorics", "IOUtils", "Json", "Randomization", "Toolbox"],
        &[
            "SelectInSubSeq(<<1, 2, 3, 2>>, 3, 4, LAMBDA n : n = 2) = 4",
            r#"ReplaceAllSubSeqs("x", "aa", "aaab") = "xab" /\ LongestCommonPrefix({"abc", "abd"}) = "ab""#,
            "Cardinality(kSubset(2, 1..40)) = 780",
            "LET g == [node |-> 1..30, edge |-> {<<n, n + 1>> : n \\in 1..29}] IN AreConnectedIn(1, 30, g) /\\ IsDag(g)",
            "<<6 & 3, 6 | 3, 6 ^^ 3, Not(5), shiftR(6, 1), choose(30, 15)>> = <<2, 7, 5, 2, 3, 155117520>>",
            r#"atoi("-07") = -7 /\ ToJsonObject([on |-> <<TRUE, {2, 1}>>]) = "{\"on\":[true,[1,2]]}""#,
            "LET all == RandomSetOfSubsets(4, 3, 1..20) IN Cardinality(all) \\in 2..4 /\\ UNION all \\subseteq 1..20",
        ],
    );
    assert!(error(r#"INSTANCE IOUtils ASSUME IOExec(<<"true">>).exitValue = 0"#, "").contains("`IOExec`"));
}

#[test]
fn a_fold_may_prime_its_items() {
    let body = r"INSTANCE FiniteSetsExt VARIABLE v  Init == v = <<0, 0>>
        Next == v' \in [1..2 -> 0..2] /\ FoldSet(LAMBDA i, sum : sum + v[i]', 0, 1..2) <= 2";
    assert_eq!(states(body, "INIT Init NEXT Next"), 6);
}

#[test]
fn a_specifications_own_names_come_before_those_of_a_community_module() {
    assert!(
        check("INSTANCE SequencesExt  Max(a, b) == a + b  ASSUME Max(1, 2) = 3 /\\ Last(<<4>>) = 4", "")
            .holds()
    );
    assert!(error("Len(s) == 0", "").contains("already defined"));
}

#[test]
fn a_register_is_read_where_the_search_has_no_say() {
    let counter = |more: &str| format!("VARIABLE n  Init == n = 0  Next == n' = (n + 1) % 4\n{more}");
    let config = "INIT Init NEXT Next INVARIANT Inv";
    for more in [
        "Inv == IF n > TLCGet(1) THEN TLCSet(1, n) /\\ PrintT(n) ELSE TRUE",
        "Inv == n <= TLCGet(1) \\/ TLCSet(1, n)",
        "Limit == 2  ASSUME TLCSet(Limit, 2 + 2) /\\ TLCSet(1, 0)  Inv == n < TLCGet(2)",
    ] {
        assert_eq!(states(&counter(more), config), 4, "{more}");
    }
    assert!(!check(&counter("ASSUME TLCSet(1, 3)  Inv == n < TLCGet(1)"), config).holds());
    for more in [
        "ASSUME TLCSet(1, 9)  Inv == n < TLCGet(1) /\\ TLCSet(1, n)",
        "ASSUME TLCSet(1, 9)  Inv == n < TLCGet(1) /\\ TLCSet(n, 0)",
        "Inv == IF n > TLCGet(1) THEN TLCSet(1, n) ELSE n < 3",
    ] {
        assert!(error(&counter(more), config).contains("happens to search"), "{more}");
    }
}

#[test]
fn a_value_replaces_an_operator_whatever_its_arguments() {
    let body = "CONSTANT K  Guard(a) == a  Size(a) == a  ASSUME ~Guard(TRUE) /\\ Size(1) = 4";
    assert!(check(body, "CONSTANT K = 4 Guard <- FALSE Size <- K").holds());
}
