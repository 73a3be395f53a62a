//! The standard function blocks.

use std::collections::HashMap;
use std::sync::LazyLock;

use certes_controller::{TimerKind, Type};
use certes_syntax::Source;

use crate::dialect::{Dialect, elementary};
use crate::lexer::{Lexer, Spelt};
use crate::names::Block;
use crate::shape::Maker;

/// The blocks that count are written once, and copied for each type.
static TEXT: LazyLock<String> = LazyLock::new(|| {
    let mut text = include_str!("standard.st").to_owned();
    for suffix in ["", "_INT", "_DINT", "_LINT", "_UINT", "_UDINT", "_ULINT"] {
        let name = suffix.get(1..).unwrap_or("INT");
        let Some(Type::Int(int)) = elementary(name) else { continue };
        text += &include_str!("counters.st")
            .replace("_SUFFIX", suffix)
            .replace("COUNT_TYPE", name)
            .replace("BELOW_HIGHEST", &(int.highest() - 1).to_string())
            .replace("ABOVE_LOWEST", &(int.lowest() + 1).to_string());
    }
    text
});

static STARTS: LazyLock<HashMap<&str, usize>> = LazyLock::new(|| {
    let lexer = Lexer::new(text(), Dialect::Plain);
    let names = lexer.tokens(0).filter(|word| word.is("FUNCTION_BLOCK")).map(|word| lexer.after(word));
    names.map(|name| (name.text, name.span.end())).collect()
});

/// The blocks that many projects declare in their own way. So they are borrowed, and only if no file has them.
pub(crate) static LIBRARY: LazyLock<Source> =
    LazyLock::new(|| Source::new("<library>", include_str!("library.st")));

pub(super) fn text() -> &'static str {
    &TEXT
}

pub(super) fn named(name: &str) -> Option<Maker> {
    Some(match name.to_uppercase().as_str() {
        "TON" => Maker::Timer(TimerKind::OnDelay),
        "TOF" => Maker::Timer(TimerKind::OffDelay),
        "TP" => Maker::Timer(TimerKind::Pulse),
        name => Maker::Block(Block { is_standard: true, start: *STARTS.get(name)? }),
    })
}

/// Whether it is a block of MatIEC's or OpenPLC's library that has no meaning here.
#[rustfmt::skip]
pub(super) fn is_lacking(name: &str) -> bool {
    matches!(name.to_uppercase().as_str(),
        "RTC" | "SEMA" | "TCP_CONNECT" | "TCP_SEND" | "TCP_RECEIVE" | "TCP_CLOSE")
}

/// The standard's name for an input that CODESYS and TwinCAT call `key`.
pub(super) fn alias(key: &str) -> Option<&'static str> {
    let aliases = [("reset", "r"), ("load", "ld"), ("set", "s"), ("set1", "s1"), ("reset1", "r1")];
    aliases.into_iter().find(|(other, _)| *other == key).map(|(_, own)| own)
}
