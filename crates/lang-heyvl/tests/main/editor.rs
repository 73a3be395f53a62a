//! What a language server needs.

use certes_expectation::Budget;
use certes_syntax::SymbolKind;

use crate::script;

const TEXT: &str = "domain D { func twice(n: UInt): UInt = 2 * n }
coproc p(n: UInt) -> (x: UInt) pre twice(n) post 0 {
    x = n
    @invariant(twice(x))
    while x > 0 {
        var n: Bool = flip(0.5)
        if n { x = x - 1 } else {}
        tick 1
    }
}";

#[test]
fn names_lead_to_their_declarations() {
    let script = script(TEXT);
    let symbols = Vec::from_iter(
        script.outline().symbols().iter().map(|symbol| (symbol.kind, &TEXT[symbol.span.range()])),
    );
    assert_eq!(
        symbols,
        [(SymbolKind::Type, "D"), (SymbolKind::Function, "twice"), (SymbolKind::Function, "p")]
    );
    for (used, declared) in
        [("twice(x)", "twice(n: "), ("n { x", "n: Bool"), ("n\n", "n: UInt) ->"), ("n }", "n: UInt):")]
    {
        assert_eq!(
            script.outline().definition_at(TEXT.find(used).unwrap()).map(|span| span.start()),
            TEXT.find(declared),
            "{used}"
        );
    }
}

#[test]
fn each_statement_has_the_expectation_before_it() {
    let steps = script(TEXT).program().explain("p", &Budget::unlimited()).unwrap();
    let shown = steps.iter().map(|step| format!("{}: {}", &TEXT[step.span.range()][..5], step.expectation));
    let expected = [
        "x = n: 2 * n",
        "while: 2 * x",
        "var n: x + (x - 1) + 1",
        "if n : ite(n, 2 * (x - 1) + 1, 2 * x + 1)",
        "x = x: 2 * (x - 1) + 1",
        "tick : 2 * x + 1",
    ];
    assert_eq!(Vec::from_iter(shown), expected);
}
