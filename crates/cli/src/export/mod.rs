//! `--html` and `--sarif`: a report as files for readers who do not run the command.

mod exhibits;
mod page;
mod results;
mod sarif;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use certes_assurance::write_atomically;
use certes_syntax::Diagnostic;
use clap::{Arg, ArgMatches, Command, value_parser};

pub(crate) use self::exhibits::{Exhibits, Fact, Moved, Sequent};
use self::results::Results;
use crate::report::Report;

const COMMANDS: [&str; 5] = ["weaken", "eval", "check", "verify", "assure"];

struct Format {
    flag: &'static str,
    help: &'static str,
    extensions: &'static [&'static str],
    /// Stands near the start of every file that we write.
    signature: &'static str,
    render: fn(&Results<'_>) -> String,
}

static FORMATS: [Format; 2] = [
    Format {
        flag: "html",
        help: "Also write a page that needs no other file",
        extensions: &["html", "htm"],
        signature: r#"name="generator" content="Certes"#,
        render: page::render,
    },
    Format {
        flag: "sarif",
        help: "Also write SARIF 2.1.0, for code scanning",
        extensions: &["sarif"],
        signature: r#""name": "Certes""#,
        render: sarif::render,
    },
];

/// Adds the flags to each subcommand that reaches a verdict.
pub(crate) fn with_flags(command: Command) -> Command {
    let flag = |&Format { flag, help, .. }| {
        let arg = Arg::new(flag).long(flag).value_name("FILE").value_parser(value_parser!(PathBuf));
        arg.help(help).help_heading("Output")
    };
    command.mut_subcommands(|each| {
        if COMMANDS.contains(&each.get_name()) { each.args(FORMATS.iter().map(flag)) } else { each }
    })
}

/// Runs a subcommand, and writes the files that its flags ask for, whatever its verdict.
pub(crate) fn around(matches: &ArgMatches, run: impl FnOnce() -> Report) -> Report {
    let Some((command, matches)) = matches.subcommand().filter(|(name, _)| COMMANDS.contains(name)) else {
        return run();
    };
    let paths = |id: &str| matches.try_get_many::<PathBuf>(id).ok().flatten().into_iter().flatten();
    let others = |flag| matches.ids().filter(move |id| *id != flag).flat_map(|id| paths(id.as_str()));
    let wanted =
        Vec::from_iter(FORMATS.iter().filter_map(|format| Some((format, paths(format.flag).next()?))));
    if let Err(refusal) = wanted.iter().try_for_each(|(format, path)| {
        keep_clear(path, others(format.flag))?;
        format.may_replace(path)
    }) {
        return refusal.into();
    }

    let mut report = run();
    let subjects = ["model", "file", "files", "manifest", "trace"].into_iter().flat_map(paths);
    let subjects = Vec::from_iter(subjects.map(|path| path.display().to_string()));
    // One at a time, so that the log tells of a page that could not be written.
    for (format, path) in wanted {
        let results = Results::new(&report, command, subjects.clone());
        let cannot = |error| Diagnostic::error(format!("cannot write {}: {error}", path.display()));
        let written = keep_clear(path, results.inputs())
            .and_then(|()| write_atomically(path, (format.render)(&results)).map_err(cannot));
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

impl Format {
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
        let help = format!("remove it, or give a name that ends in .{}", self.extensions[0]);
        Err(Diagnostic::error(format!("{} exists, and is not a report", path.display())).with_help(help))
    }
}
