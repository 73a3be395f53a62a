//! The loop over the client's messages and the results of jobs.

use std::io::{self, BufRead, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use certes_driver::report::Completion;
use certes_driver::syntax::Severity;
use certes_driver::{Budget, Diagnostic, Driver, Source, StopReason};
use gen_lsp_types as lsp;
use indexmap::IndexMap;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::check::Standing;
use crate::document::Document;
use crate::features::{self, CANCEL, VERIFY};
use crate::job::Job;
use crate::pass::Pass;
use crate::protocol;
use crate::settings::Settings;

/// How often an idle server looks whether it is cancelled, and whether files have changed.
const POLL: Duration = Duration::from_millis(250);

/// Why a session did not end in good order.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A message could not be read or written.
    #[error("cannot talk to the editor: {0}")]
    Io(#[from] io::Error),
    /// The client left, or sent `exit`, without `shutdown`.
    #[error("the editor left without shutting the server down")]
    NoShutdown,
    /// The budget was cancelled.
    #[error("the server was interrupted")]
    Cancelled,
}

enum Event {
    /// `None` is the end of the input.
    Message(io::Result<Option<Message>>),
    Pass {
        job: u64,
        pass: Pass,
        is_last: bool,
    },
    Inferred {
        job: u64,
        completions: Vec<Completion>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct Server<'a> {
    output: &'a mut dyn Write,
    events: Sender<Event>,
    limits: &'a Budget,
    phase: Phase,
    driver: Arc<Driver>,
    capabilities: lsp::WorkspaceClientCapabilities,
    settings: Settings,
    documents: IndexMap<String, Document>,
    workers: Vec<JoinHandle<()>>,
    /// Requests for fixes, which are answered once the search for those has ended.
    waiting: Vec<Request>,
    /// Numbers jobs and our own requests.
    counter: u64,
}

type Refusal = (ErrorCode, String);

fn invalid(why: impl ToString) -> Refusal {
    (ErrorCode::InvalidParams, why.to_string())
}

fn typed<P: DeserializeOwned>(params: Value) -> Result<P, Refusal> {
    serde_json::from_value(params).map_err(invalid)
}

fn source(uri: &str, text: &str) -> Source {
    let name = protocol::path(uri).map_or(uri.to_owned(), |path| path.display().to_string());
    Source::new(name, text.strip_prefix('\u{feff}').unwrap_or(text))
}

/// Serves one client until it exits, and leaves no solver running.
///
/// `limits` gives each verification its memory, states and jobs, and cancelling it ends the session. The time
/// comes from the client's settings.
pub fn serve(input: impl BufRead + Send + 'static, output: impl Write, limits: &Budget) -> Result<(), Error> {
    serve_with(Driver::new(), input, output, limits)
}

/// As [`serve`], for the languages of this driver.
pub fn serve_with(
    driver: Driver,
    mut input: impl BufRead + Send + 'static,
    mut output: impl Write,
    limits: &Budget,
) -> Result<(), Error> {
    let (events, inbox) = mpsc::channel();
    let from_client = events.clone();
    thread::Builder::new().spawn(move || {
        loop {
            let message = Message::read(&mut input);
            let is_last = !matches!(&message, Ok(Some(message)) if !is_exit(message));
            if from_client.send(Event::Message(message)).is_err() || is_last {
                break;
            }
        }
    })?;
    let mut server = Server {
        output: &mut output,
        events,
        limits,
        phase: Phase::Starting,
        driver: Arc::new(driver),
        capabilities: lsp::WorkspaceClientCapabilities::default(),
        settings: Settings::default(),
        documents: IndexMap::new(),
        workers: Vec::new(),
        waiting: Vec::new(),
        counter: 0,
    };
    loop {
        std::mem::take(&mut server.waiting).into_iter().try_for_each(|request| server.respond(request))?;
        // News waits until the inbox is empty, since what is there may outdate it.
        let event = match inbox.try_recv() {
            Ok(event) => Some(event),
            Err(_) => server.publish().map(|()| inbox.recv_timeout(POLL).ok())?,
        };
        if limits.check() == Err(StopReason::Cancelled) {
            return Err(Error::Cancelled);
        }
        server.outdate(Document::is_outdated, true);
        let Some(event) = event else { continue };
        match event {
            Event::Pass { job, pass, is_last } => server.take_pass(job, pass, is_last),
            Event::Inferred { job, completions } => server.take_completions(job, completions),
            Event::Message(message) => match message?.filter(|message| !is_exit(message)) {
                Some(Message::Request(request)) => server.respond(request)?,
                Some(Message::Notification(notification)) => server.hear(notification)?,
                Some(Message::Response(_)) => {}
                None if server.phase == Phase::ShutDown => return Ok(()),
                None => return Err(Error::NoShutdown),
            },
        }
    }
}

fn is_exit(message: &Message) -> bool {
    matches!(message, Message::Notification(notification) if notification.method == "exit")
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        self.documents.clear();
        self.workers.drain(..).for_each(|worker| drop(worker.join()));
    }
}

impl Server<'_> {
    fn send(&mut self, message: impl Into<Message>) -> io::Result<()> {
        message.into().write(&mut self.output)
    }

    fn notify(&mut self, method: &str, params: impl Serialize) -> io::Result<()> {
        self.send(Notification::new(method.to_owned(), params))
    }

    fn ask(&mut self, method: &str, params: impl Serialize) -> io::Result<()> {
        self.counter += 1;
        self.send(Request::new(self.counter.to_string().into(), method.to_owned(), params))
    }

    fn warn(&mut self, message: &str) -> io::Result<()> {
        let params = lsp::ShowMessageParams::new(lsp::MessageType::Warning, format!("Certes: {message}"));
        self.notify("window/showMessage", params)
    }

    fn publish(&mut self) -> io::Result<()> {
        let mut news = Vec::new();
        for (uri, document) in self.documents.iter_mut().filter(|(_, document)| document.has_news) {
            document.has_news = false;
            let diagnostics = features::diagnostics(document);
            let params =
                lsp::PublishDiagnosticsParams::new(uri.clone().into(), Some(document.version), diagnostics);
            news.push((params, features::status(uri, document)));
        }
        for (diagnostics, status) in &news {
            self.notify("textDocument/publishDiagnostics", diagnostics)?;
            self.notify("certes/status", status)?;
        }
        if !news.is_empty()
            && self.capabilities.code_lens.is_some_and(|lens| lens.refresh_support == Some(true))
        {
            self.ask("workspace/codeLens/refresh", ())?;
        }
        Ok(())
    }

    fn must_wait(&self, request: &Request) -> bool {
        let is_inferring = |params: lsp::CodeActionParams| {
            let document = self.documents.get(&params.text_document.uri.0);
            features::asks_for_fixes(&params) && document.is_some_and(|document| document.inference.is_some())
        };
        request.method == "textDocument/codeAction" && typed(request.params.clone()).is_ok_and(is_inferring)
    }

    fn respond(&mut self, request: Request) -> io::Result<()> {
        if self.must_wait(&request) {
            self.waiting.push(request);
            return Ok(());
        }
        let Request { id, method, params } = request;
        let response = match self.answer(&method, params) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        };
        self.send(response)
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        let open = |identifier: &lsp::TextDocumentIdentifier| self.documents.get_key_value(&identifier.uri.0);
        Ok(match (self.phase, method) {
            (Phase::Starting, "initialize") => {
                let params: lsp::InitializeParams = typed(params)?;
                self.settings =
                    Settings::read(&params.initialization_options.unwrap_or_default()).map_err(invalid)?;
                self.capabilities = params.capabilities.workspace.unwrap_or_default();
                self.phase = Phase::Serving;
                json!(features::capabilities())
            }
            (Phase::Starting, _) => {
                return Err((ErrorCode::ServerNotInitialized, "initialize comes first".into()));
            }
            (Phase::ShutDown, _) | (_, "initialize") => {
                return Err((ErrorCode::InvalidRequest, format!("it is too late for {method}")));
            }
            (_, "shutdown") => {
                self.documents.clear();
                self.phase = Phase::ShutDown;
                Value::Null
            }
            (_, "textDocument/hover") => {
                let lsp::TextDocumentPositionParams { text_document, position } = typed(params)?;
                json!(open(&text_document).and_then(|(_, document)| features::hover(document, position)))
            }
            (_, "textDocument/definition") => {
                let lsp::TextDocumentPositionParams { text_document, position } = typed(params)?;
                json!(
                    open(&text_document)
                        .and_then(|(uri, document)| features::definition(uri, document, position))
                )
            }
            (_, "textDocument/documentSymbol") => {
                let lsp::DocumentSymbolParams { text_document, .. } = typed(params)?;
                json!(open(&text_document).map(|(_, document)| features::symbols(document)))
            }
            (_, "textDocument/codeLens") => {
                let lsp::CodeLensParams { text_document, .. } = typed(params)?;
                json!(open(&text_document).map(|(uri, document)| features::lenses(uri, document)))
            }
            (_, "textDocument/codeAction") => {
                let params: lsp::CodeActionParams = typed(params)?;
                json!(
                    open(&params.text_document)
                        .map(|(uri, document)| features::fixes(uri, document, &params))
                )
            }
            (_, "workspace/executeCommand") => json!(self.execute(&typed(params)?)?),
            _ => return Err((ErrorCode::MethodNotFound, format!("{method} is not supported"))),
        })
    }

    fn execute(&mut self, params: &lsp::ExecuteCommandParams) -> Result<(), Refusal> {
        let uri = params.arguments.iter().flatten().next().and_then(Value::as_str).unwrap_or_default();
        match (&*params.command, self.documents.get_mut(uri)) {
            (VERIFY, Some(_)) => self.verify(uri),
            (CANCEL, Some(document)) if document.job.is_some() => document.reset(),
            (CANCEL, Some(_)) => {}
            _ => return Err(invalid(format!("the commands are {VERIFY} and {CANCEL}, on an open file"))),
        }
        Ok(())
    }

    fn hear(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let heard = match method.as_str() {
            _ if self.phase != Phase::Serving => return Ok(()),
            "initialized" => return self.watch_files(),
            "textDocument/didOpen" => typed(params).map(|params| self.open(params)).map(Ok),
            "textDocument/didChange" => typed(params).map(|params| self.change(params)),
            "textDocument/didSave" => typed(params).map(|params| self.save(params)).map(Ok),
            "textDocument/didClose" => typed(params)
                .map(|params: lsp::DidCloseTextDocumentParams| self.close(&params.text_document.uri.0)),
            "workspace/didChangeWatchedFiles" => typed(params).map(|params| self.see_changes(params)).map(Ok),
            "workspace/didChangeConfiguration" => typed(params).map(|params| self.configure(params)),
            _ => return Ok(()),
        };
        // A notification has no response that could carry the error.
        heard.unwrap_or_else(|(_, why)| self.warn(&format!("{method} is ignored: {why}")))
    }

    fn watch_files(&mut self) -> io::Result<()> {
        if self
            .capabilities
            .did_change_watched_files
            .is_none_or(|files| files.dynamic_registration != Some(true))
        {
            return Ok(());
        }
        let watcher = lsp::FileSystemWatcher::new(lsp::GlobPattern::Pattern("**/*.{tla,cfg}".into()), None);
        let options = json!(lsp::DidChangeWatchedFilesRegistrationOptions::new(vec![watcher]));
        let watch =
            lsp::Registration::new("tla".into(), "workspace/didChangeWatchedFiles".into(), Some(options));
        self.ask("client/registerCapability", lsp::RegistrationParams::new(vec![watch]))
    }

    fn open(
        &mut self,
        lsp::DidOpenTextDocumentParams { text_document: item }: lsp::DidOpenTextDocumentParams,
    ) {
        let uri = item.uri.0;
        let language = item.language_id.to_string();
        let Some(mut document) =
            Document::new(&self.driver, source(&uri, &item.text), &language, &self.settings)
        else {
            return;
        };
        document.version = item.version;
        if document.is_unsaved() {
            self.outdate_users_of(&uri, false);
        }
        self.documents.insert(uri, document);
    }

    fn change(&mut self, mut params: lsp::DidChangeTextDocumentParams) -> io::Result<()> {
        use lsp::TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument as Whole;
        let uri = &params.text_document.text_document_identifier.uri.0;
        match (self.documents.get_mut(uri), params.content_changes.pop()) {
            (Some(document), Some(Whole(change))) => {
                document.source = source(uri, &change.text);
                document.version = params.text_document.version;
                document.reset();
            }
            (Some(_), Some(_)) => {
                self.close(uri)?;
                self.warn("the editor sent part of a file in place of the whole, so reopen it")?;
            }
            _ => {}
        }
        self.outdate_users_of(uri, false);
        Ok(())
    }

    fn save(&mut self, params: lsp::DidSaveTextDocumentParams) {
        self.outdate_users_of(&params.text_document.uri.0, true);
        self.verify(&params.text_document.uri.0);
    }

    fn close(&mut self, uri: &str) -> io::Result<()> {
        if self.documents.shift_remove(uri).is_none() {
            return Ok(());
        }
        self.notify(
            "textDocument/publishDiagnostics",
            lsp::PublishDiagnosticsParams::new(uri.into(), None, Vec::new()),
        )
    }

    fn see_changes(&mut self, params: lsp::DidChangeWatchedFilesParams) {
        params.changes.iter().for_each(|change| self.outdate_users_of(&change.uri.0, true));
    }

    fn configure(&mut self, params: lsp::DidChangeConfigurationParams) -> io::Result<()> {
        match Settings::read(&params.settings["certes"]) {
            _ if !params.settings["certes"].is_object() => return Ok(()),
            Ok(settings) => self.settings = settings,
            Err(why) => return self.warn(&format!("the settings are ignored: {why}")),
        }
        for document in self.documents.values_mut() {
            document.settings = self.settings.clone();
            document.reset();
        }
        Ok(())
    }

    /// Drops what was found from a file that has changed. If the change is on disk, it is found anew.
    fn outdate_users_of(&mut self, uri: &str, is_saved: bool) {
        let Some(file) = protocol::path(uri) else { return };
        self.outdate(|document| document.depends_on(&file), is_saved);
    }

    fn outdate(&mut self, picks: impl Fn(&Document) -> bool, is_saved: bool) {
        let mut again = Vec::new();
        for (uri, document) in self.documents.iter_mut().filter(|(_, document)| picks(document)) {
            let is_wanted =
                document.job.is_some() || document.verified.is_some() || document.waits_for.is_some();
            if is_saved && is_wanted {
                again.push(uri.clone());
            }
            document.reset();
        }
        again.iter().for_each(|uri| self.verify(uri));
    }

    fn verify(&mut self, uri: &str) {
        let Some(index) = self.documents.get_index_of(uri) else { return };
        self.documents[index].reset();
        if !self.documents[index].is_readable() {
            return;
        }
        // Other files are read from disk, so a verdict would be about another text than the editor shows.
        let is_used = |other: &Document| self.documents[index].depends_on(Path::new(other.source.name()));
        let unsaved = self.documents.values().find(|other| is_used(other) && other.is_unsaved());
        let unsaved = unsaved.map(|other| other.source.name().to_owned());
        let document = &mut self.documents[index];
        document.waits_for = unsaved;
        if document.waits_for.is_some() {
            return;
        }
        if let Some(why) = &document.reading().uncheckable {
            let note = Diagnostic::new(Severity::Note, format!("nothing is checked, since {why}"));
            document.verified = Some(note.into());
            return;
        }
        self.counter += 1;
        let job = self.counter;
        let events = self.events.clone();
        let report = move |pass, is_last| drop(events.send(Event::Pass { job, pass, is_last }));
        let budget = self.limits.clone().with_time(self.settings.timeout());
        match Job::start(job, document.task(), budget, report) {
            Ok((job, worker)) => {
                document.job = Some(job);
                self.workers.retain(|worker| !worker.is_finished());
                self.workers.push(worker);
            }
            Err(error) => {
                document.verified = Some(Diagnostic::error(format!("cannot start to verify: {error}")).into())
            }
        }
    }

    /// The pass of a job that was cancelled has no document, and is dropped.
    fn take_pass(&mut self, number: u64, pass: Pass, is_last: bool) {
        let is_waiting =
            |document: &&mut Document| document.job.as_ref().is_some_and(|job| job.number == number);
        let Some(document) = self.documents.values_mut().find(is_waiting) else { return };
        let has_gap = pass.checks.iter().any(|check| check.standing == Standing::Unproved);
        document.verified = Some(pass);
        document.has_news = true;
        document.job.take_if(|_| is_last);
        if is_last && has_gap && document.reading().can_infer {
            let events = self.events.clone();
            let report = move |completions| drop(events.send(Event::Inferred { job: number, completions }));
            let budget = self.limits.clone().with_time(self.settings.timeout());
            // Where no thread can be started there are only no fixes.
            if let Ok((job, worker)) = Job::infer(number, document.task(), budget, report) {
                document.inference = Some(job);
                self.workers.push(worker);
            }
        }
    }

    fn take_completions(&mut self, number: u64, completions: Vec<Completion>) {
        let has_ended =
            |document: &mut Document| document.inference.take_if(|job| job.number == number).is_some();
        if let Some(document) =
            self.documents.values_mut().find_map(|document| has_ended(document).then_some(document))
        {
            document.completions = completions;
        }
    }
}
