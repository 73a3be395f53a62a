//! The flags that write a report to a file, and the care that no other file is lost to one.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use certes_driver::assurance::{Judgement, write_atomically};
use certes_driver::{Diagnostic, Report, report};
use clap::{Arg, ArgMatches, Command, value_parser};

const JUDGING: &[&str] = &["weaken", "eval", "monitor", "check", "verify", "assure"];

struct Format {
    flag: &'static str,
    help: &'static str,
    commands: &'static [&'static str],
    /// Gives nothing for a run that ended too early.
    render: fn(&Report) -> Option<String>,
    marks: Marks,
}

/// How the files of a format are known. No other file is replaced.
struct Marks {
    /// Those that no input has.
    extensions: &'static [&'static str],
    /// Stands near the start of every file that we write.
    signature: &'static str,
}

const fn of_case(
    flag: &'static str,
    help: &'static str,
    render: fn(&Report) -> Option<String>,
    marks: Marks,
) -> Format {
    Format { flag, help, commands: &["assure"], render, marks }
}

const fn marks(extensions: &'static [&'static str], signature: &'static str) -> Marks {
    Marks { extensions, signature }
}

fn judgement(report: &Report) -> Option<Judgement<'_>> {
    report.assurance.as_ref()?.judgement()
}

static FORMATS: [Format; 8] = [
    Format {
        flag: "csv",
        help: "Also write the results as a table",
        commands: &["weaken", "eval", "monitor"],
        render: |report| (!report.claims.is_empty()).then(|| report::csv(report)),
        marks: marks(&[], "requirement,bound,asked,achieved,"),
    },
    of_case(
        "save",
        "Write the JSON report",
        |report| Some(judgement(report)?.to_json()),
        marks(&[], r#""format": "certes-assurance""#),
    ),
    of_case(
        "markdown",
        "Write the engineering report",
        |report| Some(judgement(report)?.to_markdown()),
        marks(&[], "\n**The case "),
    ),
    of_case(
        "dot",
        "Write the provenance graph for Graphviz",
        |report| Some(judgement(report)?.to_dot()),
        marks(&["dot", "gv"], "digraph assurance {"),
    ),
    of_case(
        "csv",
        "Write the traceability matrix",
        |report| Some(judgement(report)?.case().to_csv()),
        marks(&[], "requirement,text,supported,"),
    ),
    Format {
        flag: "html",
        help: "Also write a page that needs no other file",
        commands: JUDGING,
        render: |report| Some(report::html(report)),
        marks: marks(&["html", "htm"], r#"name="generator" content="Certes"#),
    },
    Format {
        flag: "sarif",
        help: "Also write SARIF 2.1.0, for code scanning",
        commands: JUDGING,
        render: |report| Some(report::sarif(report)),
        marks: marks(&["sarif"], r#""name": "Certes""#),
    },
    Format {
        flag: "junit",
        help: "Also write JUnit XML, with a test case for each requirement or claim",
        commands: &["weaken", "eval", "monitor", "check", "verify"],
        render: |report| Some(report::junit(report)),
        marks: marks(&[], r#"<testsuites name="Certes">"#),
    },
];

fn formats(command: &str) -> impl Iterator<Item = &'static Format> {
    FORMATS.iter().filter(move |format| format.commands.contains(&command))
}

/// Adds to each subcommand the flags of its formats.
pub(crate) fn with_flags(command: Command) -> Command {
    let flag = |&Format { flag, help, .. }| {
        let arg = Arg::new(flag).long(flag).value_name("FILE").value_parser(value_parser!(PathBuf));
        arg.help(help).help_heading("Output")
    };
    command.mut_subcommands(|each| {
        let flags = Vec::from_iter(formats(each.get_name()).map(flag));
        each.args(flags)
    })
}

/// Whether any file is to be written.
pub(crate) fn is_asked_for(matches: &ArgMatches) -> bool {
    let is_in = |(command, matches): (_, &ArgMatches)| {
        formats(command).any(|format| matches.contains_id(format.flag))
    };
    matches.subcommand().is_some_and(is_in)
}

/// Runs a subcommand, and writes the files that its flags ask for, whatever its verdict.
pub(crate) fn around(matches: &ArgMatches, run: impl FnOnce() -> Report) -> Report {
    let Some((command, matches)) = matches.subcommand() else { return run() };
    let paths = |id: &str| matches.try_get_many::<PathBuf>(id).ok().flatten().into_iter().flatten();
    let others = |flag| matches.ids().filter(move |id| *id != flag).flat_map(|id| paths(id.as_str()));
    let wanted =
        Vec::from_iter(formats(command).filter_map(|format| Some((format, paths(format.flag).next()?))));
    if let Err(refusal) = wanted.iter().try_for_each(|(format, path)| {
        keep_clear(path, others(format.flag))?;
        format.marks.may_replace(path)
    }) {
        return refusal.into();
    }

    let mut report = run();
    // One at a time, so that a later file tells of one that could not be written.
    for (format, path) in wanted {
        let Some(text) = (format.render)(&report) else { continue };
        let cannot = |error| Diagnostic::error(format!("cannot write {}: {error}", path.display()));
        let written =
            keep_clear(path, &report.inputs).and_then(|()| write_atomically(path, text).map_err(cannot));
        if let Err(failure) = written {
            report.add_diagnostic(failure);
        }
    }
    report
}

fn keep_clear(path: &Path, others: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), Diagnostic> {
    let identity = |path: &Path| {
        // A file that is yet to be written is known by its folder.
        let in_folder =
            || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
        fs::canonicalize(path).ok().or_else(in_folder)
    };
    let own = identity(path);
    if own.is_some() && others.into_iter().any(|other| identity(other.as_ref()) == own) {
        let message = format!("{} is an input or another output of this run", path.display());
        return Err(Diagnostic::error(message).with_help("write the report to a file of its own"));
    }
    Ok(())
}

impl Marks {
    /// A run that stops early never names all its inputs, so a file that is no report is left alone.
    fn may_replace(&self, path: &Path) -> Result<(), Diagnostic> {
        let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default().to_lowercase();
        if !path.is_file() || self.extensions.contains(&&*extension) {
            return Ok(());
        }
        let mut start = Vec::new();
        let is_read = File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start)).is_ok();
        if is_read && (start.is_empty() || String::from_utf8_lossy(&start).contains(self.signature)) {
            return Ok(());
        }
        let error = Diagnostic::error(format!("{} exists, and is not a report of this kind", path.display()));
        Err(error.with_help("remove it, or give another name"))
    }
}
