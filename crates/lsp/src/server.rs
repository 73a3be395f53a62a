//! The loop over the client's messages and the results of jobs.

use std::io::{self, BufRead, Write};
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use certes_base::{Budget, StopReason};
use certes_syntax::Source;
use indexmap::IndexMap;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::check::Verified;
use crate::document::Document;
use crate::features::{self, CANCEL, VERIFY};
use crate::job::Job;
use crate::languages::Language;
use crate::protocol::{self, Position};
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
        verified: Verified,
        is_last: bool,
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
    capabilities: Value,
    settings: Settings,
    documents: IndexMap<String, Document>,
    workers: Vec<JoinHandle<()>>,
    /// Numbers jobs and our own requests.
    counter: u64,
}

type Answer = Result<Value, (ErrorCode, String)>;

/// Serves one client until it exits, and leaves no solver running.
///
/// `limits` gives each verification its memory, states and jobs, and cancelling it ends the session. The time
/// comes from the client's settings.
pub fn serve(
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
        capabilities: Value::Null,
        settings: Settings::default(),
        documents: IndexMap::new(),
        workers: Vec::new(),
        counter: 0,
    };
    loop {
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
            Event::Pass { job, verified, is_last } => server.take_pass(job, verified, is_last),
            Event::Message(message) => match message?.filter(|message| !is_exit(message)) {
                Some(Message::Request(request)) => server.respond(request)?,
                Some(Message::Notification(notification)) => server.hear(&notification)?,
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

    fn notify(&mut self, method: &str, params: Value) -> io::Result<()> {
        self.send(Notification::new(method.to_owned(), params))
    }

    fn ask(&mut self, method: &str, params: Value) -> io::Result<()> {
        self.counter += 1;
        self.send(Request::new(self.counter.to_string().into(), method.to_owned(), params))
    }

    fn warn(&mut self, message: &str) -> io::Result<()> {
        self.notify("window/showMessage", json!({"type": 2, "message": format!("Certes: {message}")}))
    }

    fn publish(&mut self) -> io::Result<()> {
        let mut news = Vec::new();
        for (uri, document) in self.documents.iter_mut().filter(|(_, document)| document.has_news) {
            document.has_news = false;
            let diagnostics = features::diagnostics(document);
            let params = json!({"uri": uri, "version": document.version, "diagnostics": diagnostics});
            news.extend([
                ("textDocument/publishDiagnostics", params),
                ("certes/status", features::status(uri, document)),
            ]);
        }
        let refreshes =
            !news.is_empty() && self.capabilities["workspace"]["codeLens"]["refreshSupport"] == true;
        news.into_iter().try_for_each(|(method, params)| self.notify(method, params))?;
        if refreshes { self.ask("workspace/codeLens/refresh", Value::Null) } else { Ok(()) }
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        let response = match self.answer(&method, &params) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        };
        self.send(response)
    }

    fn answer(&mut self, method: &str, params: &Value) -> Answer {
        let invalid = |message: String| (ErrorCode::InvalidParams, message);
        let position =
            || Position::deserialize(&params["position"]).map_err(|error| invalid(error.to_string()));
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let document = self.documents.get(uri);
        Ok(match (self.phase, method) {
            (Phase::Starting, "initialize") => {
                self.settings = Settings::read(&params["initializationOptions"]).map_err(invalid)?;
                (self.phase, self.capabilities) = (Phase::Serving, params["capabilities"].clone());
                features::capabilities()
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
            (_, "textDocument/hover") => json!(document.zip(Some(position()?)).and_then(features::hover)),
            (_, "textDocument/definition") => {
                json!(document.zip(Some(position()?)).and_then(|place| features::definition(uri, place)))
            }
            (_, "textDocument/documentSymbol") => json!(document.map(features::symbols)),
            (_, "textDocument/codeLens") => json!(document.map(|document| features::lenses(uri, document))),
            (_, "workspace/executeCommand") => {
                let uri = params["arguments"][0].as_str().unwrap_or_default();
                match (params["command"].as_str(), self.documents.get_mut(uri)) {
                    (Some(VERIFY), Some(_)) => self.verify(uri),
                    (Some(CANCEL), Some(document)) => {
                        document.job.take().into_iter().for_each(|_| document.reset())
                    }
                    _ => {
                        return Err(invalid(format!(
                            "the commands are {VERIFY} and {CANCEL}, on an open file"
                        )));
                    }
                }
                Value::Null
            }
            _ => return Err((ErrorCode::MethodNotFound, format!("{method} is not supported"))),
        })
    }

    fn hear(&mut self, Notification { method, params }: &Notification) -> io::Result<()> {
        let item = &params["textDocument"];
        let (uri, version) =
            (item["uri"].as_str().unwrap_or_default(), item["version"].as_i64().unwrap_or(0));
        let source = |text: &str| {
            let name = protocol::path(uri).map_or(uri.to_owned(), |path| path.display().to_string());
            Source::new(name, text.strip_prefix('\u{feff}').unwrap_or(text))
        };
        match method.as_str() {
            _ if self.phase != Phase::Serving => {}
            "initialized"
                if self.capabilities["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true =>
            {
                let options = json!({"watchers": [{"globPattern": "**/*.{tla,cfg}"}]});
                let watch = json!({"id": "tla", "method": "workspace/didChangeWatchedFiles", "registerOptions": options});
                self.ask("client/registerCapability", json!({"registrations": [watch]}))?;
            }
            "textDocument/didOpen" => {
                if let Some((language, text)) =
                    Language::of(uri, item["languageId"].as_str()).zip(item["text"].as_str())
                {
                    let document = Document::new(language, source(text), version, self.settings.clone());
                    if document.is_unsaved() {
                        self.outdate_users_of(uri, false);
                    }
                    self.documents.insert(uri.to_owned(), document);
                }
            }
            "textDocument/didChange" => {
                let change = params["contentChanges"].as_array().and_then(|changes| changes.last());
                match (self.documents.get_mut(uri), change.and_then(|change| change["text"].as_str())) {
                    (Some(document), Some(text))
                        if change.is_some_and(|change| change["range"].is_null()) =>
                    {
                        (document.source, document.version) = (source(text), version);
                        document.reset();
                    }
                    (Some(_), Some(_)) => {
                        self.close(uri)?;
                        self.warn("the editor sent part of a file in place of the whole, so reopen it")?;
                    }
                    _ => {}
                }
                self.outdate_users_of(uri, false);
            }
            "textDocument/didSave" => {
                self.outdate_users_of(uri, true);
                self.verify(uri);
            }
            "textDocument/didClose" => self.close(uri)?,
            "workspace/didChangeWatchedFiles" => {
                let changes = params["changes"].as_array().into_iter().flatten();
                changes
                    .filter_map(|change| change["uri"].as_str())
                    .for_each(|uri| self.outdate_users_of(uri, true));
            }
            "workspace/didChangeConfiguration" if params["settings"]["certes"].is_object() => {
                match Settings::read(&params["settings"]["certes"]) {
                    Ok(settings) => self.settings = settings,
                    Err(why) => return self.warn(&format!("the settings are ignored: {why}")),
                }
                for document in self.documents.values_mut() {
                    document.settings = self.settings.clone();
                    document.reset();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, uri: &str) -> io::Result<()> {
        if self.documents.shift_remove(uri).is_none() {
            return Ok(());
        }
        self.notify("textDocument/publishDiagnostics", json!({"uri": uri, "diagnostics": []}))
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
            again.extend((is_saved && is_wanted).then(|| uri.clone()));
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
        self.counter += 1;
        let (job, events) = (self.counter, self.events.clone());
        let report = move |verified, is_last| drop(events.send(Event::Pass { job, verified, is_last }));
        let subject = (document.language, document.source.clone());
        match Job::start(job, subject, (self.settings.clone(), self.limits), report) {
            Ok((job, worker)) => {
                document.job = Some(job);
                self.workers.retain(|worker| !worker.is_finished());
                self.workers.push(worker);
            }
            Err(error) => {
                let diagnostics =
                    vec![certes_syntax::Diagnostic::error(format!("cannot start to verify: {error}"))];
                document.verified = Some(Verified { diagnostics, ..Verified::default() });
            }
        }
    }

    /// The pass of a job that was cancelled has no document, and is dropped.
    fn take_pass(&mut self, number: u64, verified: Verified, is_last: bool) {
        let is_waiting =
            |document: &&mut Document| document.job.as_ref().is_some_and(|job| job.number == number);
        if let Some(document) = self.documents.values_mut().find(is_waiting) {
            (document.verified, document.has_news) = (Some(verified), true);
            document.job.take_if(|_| is_last);
        }
    }
}
