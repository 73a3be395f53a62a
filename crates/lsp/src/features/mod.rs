//! What the client is told of a document.

mod diagnostics;
mod glossary;
mod hover;
mod lens;
mod navigation;
mod status;

use serde_json::{Value, json};

pub(crate) use self::diagnostics::diagnostics;
pub(crate) use self::glossary::Glossary;
pub(crate) use self::hover::hover;
pub(crate) use self::lens::lenses;
pub(crate) use self::navigation::{definition, symbols};
pub(crate) use self::status::status;

/// Each command takes a document's URI.
pub(crate) const VERIFY: &str = "certes.verify";
pub(crate) const CANCEL: &str = "certes.cancel";

pub(crate) fn capabilities() -> Value {
    const WHOLE_TEXT: u8 = 1;
    json!({
        "serverInfo": {"name": "Certes", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "textDocumentSync": {"openClose": true, "change": WHOLE_TEXT, "save": {"includeText": false}},
            "hoverProvider": true,
            "definitionProvider": true,
            "documentSymbolProvider": true,
            "codeLensProvider": {},
            "executeCommandProvider": {"commands": [VERIFY, CANCEL]},
        },
    })
}
