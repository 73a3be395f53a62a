//! Runs the examples of the README and the manual. Each page has its own copy of `examples`.
//!
//! | A block marked | Is |
//! | --- | --- |
//! | `console` | run, and its output compared. There `...` stands for any lines |
//! | with `file:NAME` | added to that file, for later commands to use |
//! | `rust` | a doctest of `certes-examples` |
//! | `heyvl`, `scan` | verified by the tests of that language's crate |
//! | `diagram` | no example |

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Commands that build or install, and an editor's settings. No test can run them.
const NOT_RUN: [(&str, &str); 5] = [
    ("README.md", "sh"),
    ("editors.md", "sh"),
    ("editors.md", "lua"),
    ("performance.md", "sh"),
    ("testing.md", "sh"),
];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Each page's name and text.
fn pages() -> Vec<(String, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain([root().join("README.md")]).filter(|page| page.extension().unwrap() == "md");
    pages
        .map(|page| (page.file_name().unwrap().display().to_string(), fs::read_to_string(page).unwrap()))
        .collect()
}

/// Each block's marking and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

fn matches(expected: &[&str], found: &[&str]) -> bool {
    match (expected, found) {
        (["...", rest @ ..], _) => (0..=found.len()).any(|skipped| matches(rest, &found[skipped..])),
        ([line, rest @ ..], [first, more @ ..]) => line.trim_end() == first.trim_end() && matches(rest, more),
        _ => expected.is_empty() && found.is_empty(),
    }
}

/// What the command printed, if that is not what was expected.
fn surprise(command: &str, expected: &str, folder: &Path) -> Option<String> {
    let binaries = Path::new(env!("CARGO_BIN_EXE_certes")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    // `scripts/test` has built the example programs beside the command.
    let command = match command.strip_prefix("cargo run -q -p certes-examples --bin ") {
        Some(program) => program.replacen(" -- ", " ", 1),
        None => command.to_owned(),
    };
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("exec 2>&1; {command}")]).current_dir(folder).env("PATH", path);
    let found = String::from_utf8(shell.output().unwrap().stdout).unwrap();
    let [expected, lines] = [expected, &found].map(|text| Vec::from_iter(text.trim_end().lines()));
    (!matches(&expected, &lines)).then(|| format!("`{command}` printed\n{found}"))
}

#[test]
fn every_command_prints_what_its_page_says() {
    let (mut count, mut surprises) = (0, Vec::new());
    for (name, page) in pages() {
        let copy = tempfile::tempdir().unwrap();
        assert!(
            Command::new("cp")
                .arg("-R")
                .args([&root().join("examples"), copy.path()])
                .status()
                .unwrap()
                .success()
        );
        let mut folder = copy.path().to_owned();
        for (marking, text) in blocks(&page) {
            if let Some((_, file)) = marking.split_once(" file:") {
                let mut file = fs::File::options().create(true).append(true).open(folder.join(file)).unwrap();
                writeln!(file, "{text}").unwrap();
            }
            for step in format!("\n{text}").split("\n$ ").skip(1).filter(|_| marking == "console") {
                let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
                match command.strip_prefix("cd ") {
                    Some(inner) => folder.push(inner),
                    None => surprises
                        .extend(surprise(command, expected, &folder).map(|text| format!("{name}: {text}"))),
                }
                count += 1;
            }
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
    assert!(count > 30, "only {count} commands were found");
}

#[test]
fn no_example_escapes_the_tests() {
    let doctests = fs::read_to_string(root().join("examples/src/lib.rs")).unwrap();
    for (name, page) in pages() {
        assert!(
            page.split("\n```").step_by(2).all(|prose| !prose.contains("\n\n    ")),
            "{name} has an indented block"
        );
        for (marking, text) in blocks(&page) {
            let is_covered = match marking.split_once(" file:") {
                Some(("toml", "languages.toml")) => text.parse::<toml::Table>().is_ok(),
                Some((_, file)) => {
                    blocks(&page).any(|(marking, text)| marking == "console" && text.contains(file))
                }
                None if marking == "rust" => doctests.contains(&format!("/{name}\"")),
                None => {
                    ["console", "diagram", "heyvl", "scan"].contains(&marking)
                        || NOT_RUN.contains(&(&name, marking))
                }
            };
            assert!(is_covered, "nothing tests this block of {name}:\n{text}");
        }
    }
}

#[test]
fn every_link_leads_to_a_file() {
    for (name, page) in pages() {
        let folder = if name == "README.md" { root() } else { root().join("docs") };
        let prose = String::from_iter(page.split('`').step_by(2));
        for target in prose.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(target.starts_with("http") || folder.join(target).exists(), "{name} links to {target}");
        }
    }
}
