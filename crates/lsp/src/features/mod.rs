//! What the client is told of a document.

mod diagnostics;
mod fixes;
mod glossary;
mod hover;
mod lens;
mod navigation;
mod status;

use gen_lsp_types::{
    CodeLensOptions, ExecuteCommandOptions, InitializeResult, SaveOptions, ServerCapabilities, ServerInfo,
    TextDocumentSyncKind, TextDocumentSyncOptions,
};

pub(crate) use self::diagnostics::diagnostics;
pub(crate) use self::fixes::{asks_for_fixes, fixes};
pub(crate) use self::hover::hover;
pub(crate) use self::lens::{CANCEL, VERIFY, lenses};
pub(crate) use self::navigation::{definition, symbols};
pub(crate) use self::status::status;

pub(crate) fn capabilities() -> InitializeResult {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::Full),
        save: Some(SaveOptions::new(Some(false)).into()),
        ..TextDocumentSyncOptions::default()
    };
    let commands = vec![VERIFY.to_owned(), CANCEL.to_owned()];
    let capabilities = ServerCapabilities {
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(true.into()),
        document_symbol_provider: Some(true.into()),
        code_action_provider: Some(true.into()),
        code_lens_provider: Some(CodeLensOptions::default()),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands,
            ..ExecuteCommandOptions::default()
        }),
        ..ServerCapabilities::default()
    };
    let about = ServerInfo { name: "Certes".to_owned(), version: Some(env!("CARGO_PKG_VERSION").to_owned()) };
    InitializeResult { capabilities, server_info: Some(about) }
}
