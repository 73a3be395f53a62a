//! The symbols of TLA+: their spellings and their precedence.

/// The range of an operator's precedence. Operators whose ranges overlap need parentheses to mix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Precedence {
    pub(super) low: u8,
    pub(super) high: u8,
    pub(super) associates: bool,
}

/// The operators of each precedence, separated by spaces.
const INFIX: &[(u8, u8, bool, &str)] = &[
    (1, 1, false, "=>"),
    (2, 2, false, "<=> ~> -+->"),
    (3, 3, true, r"/\ \/"),
    (5, 5, false, r"= # < > <= >= \in \notin \subseteq \subset \supseteq \supset -| ::= := =| |- |="),
    (5, 5, false, r"\approx \asymp \cong \doteq \gg \ll \prec \preceq \propto \sim \simeq \succ \succeq"),
    (5, 5, false, r"\sqsubset \sqsubseteq \sqsupset \sqsupseteq"),
    (5, 14, true, r"\cdot"),
    (6, 6, true, "@@"),
    (7, 7, false, ":> <:"),
    (8, 8, false, r"\"),
    (8, 8, true, r"\cap \cup"),
    (9, 9, false, ".. ..."),
    (9, 13, false, "!!"),
    (9, 13, true, r"## $ $$ ?? \sqcap \sqcup \uplus"),
    (9, 14, false, r"\wr"),
    (10, 10, true, "+ ++ (+)"),
    (10, 11, false, "%"),
    (10, 11, true, "%% | ||"),
    (10, 13, true, r"\X"),
    (11, 11, true, "- -- (-)"),
    (13, 13, false, r"/ // (/) \div"),
    (13, 13, true, r"* ** & && (.) (\X) \o \bigcirc \bullet \star"),
    (14, 14, false, "^ ^^"),
];

/// Only PlusCal has a use for `;`.
const PUNCTUATION: &str = "( ) [ ] { } << >> ]_ >>_ , ; : :: . ! @ == <- -> |-> _ ~ [] <> ' ^+ ^* ^# -. \
                           \\A \\E \\AA \\EE";

/// Each other spelling, followed by the one that the parser sees.
const SYNONYMS: &str = r"\land /\ \lor \/ \lnot ~ \neg ~ \equiv <=> /= # =< <= \leq <= \geq >= \union \cup
    \intersect \cap \times \X \circ \o \oplus (+) \ominus (-) \odot (.) \oslash (/) \otimes (\X) \mod %
    \forall \A \exists \E ≜ == ← <- → -> ↦ |-> ∷ :: ⟨ << 〈 << ⟩ >> 〉 >> ⟩_ >>_ 〉_ >>_ ∀ \A ∃ \E ∀∀ \AA ∃∃ \EE
    ¬ ~ □ [] ◇ <> ⋄ <> ⇒ => ⟹ => ⇔ <=> ⟺ <=> ≡ <=> ↝ ~> ⇝ ~> ⇸ -+-> ⥅ -+-> ∧ /\ ∨ \/ ≠ # ≤ <= ≥ >= ∈ \in
    ∉ \notin ⊆ \subseteq ⊂ \subset ⊇ \supseteq ⊃ \supset ∩ \cap ∪ \cup ‥ .. … ... × \X ÷ \div ∘ \o ⋅ \cdot
    ⊕ (+) ⊖ (-) ⊙ (.) ⊘ (/) ⊗ (\X) ≔ := ⩴ ::= ⊢ |- ⊣ -| ⊨ |= ⫤ =| ≈ \approx ≍ \asymp ≅ \cong ≐ \doteq ≫ \gg
    ≪ \ll ≺ \prec ⪯ \preceq ≻ \succ ⪰ \succeq ∝ \propto ∼ \sim ≃ \simeq ⊏ \sqsubset ⊑ \sqsubseteq ⊐ \sqsupset
    ⊒ \sqsupseteq ⊓ \sqcap ⊔ \sqcup ⊎ \uplus ≀ \wr ◯ \bigcirc ● \bullet ⋆ \star ‖ || ‼ !! ⁇ ?? ⁺ ^+ ′ '";

/// Every spelling of a symbol, with the one that the parser sees.
pub(super) fn spellings() -> impl Iterator<Item = (&'static str, &'static str)> {
    let plain = INFIX.iter().map(|row| row.3).chain([PUNCTUATION]).flat_map(str::split_whitespace);
    let mut synonyms = SYNONYMS.split_whitespace();
    plain
        .map(|symbol| (symbol, symbol))
        .chain(std::iter::from_fn(move || synonyms.next().zip(synonyms.next())))
}

pub(super) fn infix(symbol: &str) -> Option<Precedence> {
    let &(low, high, associates, _) = INFIX.iter().find(|row| row.3.split(' ').any(|each| each == symbol))?;
    Some(Precedence { low, high, associates })
}

/// The name that a prefix operator is defined under, and its precedence.
pub(super) fn prefix(symbol: &'static str) -> Option<(&'static str, Precedence)> {
    let (name, low, high) = match symbol {
        "~" => (symbol, 4, 4),
        "[]" | "<>" | "ENABLED" | "UNCHANGED" => (symbol, 4, 15),
        "SUBSET" | "UNION" => (symbol, 8, 8),
        "DOMAIN" => (symbol, 9, 9),
        "-" | "-." => ("-.", 12, 12),
        _ => return None,
    };
    Some((name, Precedence { low, high, associates: false }))
}

pub(super) fn is_postfix(symbol: &str) -> bool {
    matches!(symbol, "'" | "^+" | "^*" | "^#")
}
