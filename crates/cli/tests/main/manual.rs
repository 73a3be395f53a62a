//! Runs each `console` block of the README and the manual. In expected output, `...` stands for any lines.

use std::fs;
use std::path::Path;
use std::process::Command;

fn matches(expected: &[&str], found: &[&str]) -> bool {
    match (expected, found) {
        (["...", rest @ ..], _) => (0..=found.len()).any(|skipped| matches(rest, &found[skipped..])),
        ([line, rest @ ..], [first, more @ ..]) => line.trim_end() == first.trim_end() && matches(rest, more),
        _ => expected.is_empty() && found.is_empty(),
    }
}

/// Each page has its own copy of `examples`, and its commands share a working folder.
fn run_page(page: &Path, root: &Path) -> usize {
    let (text, copy) = (fs::read_to_string(page).unwrap(), tempfile::tempdir().unwrap());
    assert!(
        Command::new("cp").arg("-R").args([&root.join("examples"), copy.path()]).status().unwrap().success()
    );
    let binaries = Path::new(env!("CARGO_BIN_EXE_certes")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let blocks = text.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
    let (mut folder, mut count) = (copy.path().to_owned(), 0);
    for step in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
        let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
        if let Some(inner) = command.strip_prefix("cd ") {
            folder.push(inner);
            continue;
        }
        let output = Command::new("sh")
            .args(["-c", &format!("exec 2>&1; {command}")])
            .current_dir(&folder)
            .env("PATH", &path)
            .output()
            .unwrap();
        let found = String::from_utf8(output.stdout).unwrap();
        let [expected_lines, found_lines] =
            [expected, &found].map(|text| Vec::from_iter(text.trim_end().lines()));
        assert!(matches(&expected_lines, &found_lines), "{}: `{command}` printed\n{found}", page.display());
        count += 1;
    }
    count
}

#[test]
fn every_command_prints_what_its_page_says() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    let count: usize = pages
        .filter(|page| page.extension().is_some_and(|extension| extension == "md"))
        .map(|page| run_page(&page, &root))
        .sum();
    assert!(count > 15, "only {count} commands were found");
}
