//! A closed pipe, a full disk and an interrupt leave no half-written file, no panic and no child process.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

const WEAKEN: &str = "weaken --model $E/models/lift.smv --mtl 'G(call -> F[0,8] served)'";
const ASSURE: &str = "assure $E/assurance/case.toml";

/// A shell in `folder` runs `prelude`, and then becomes the command. `$E` is the folder of examples.
fn certes(folder: &Path, prelude: &str, arguments: &str) -> Command {
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("{prelude}\nexec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_certes")])
        .env("E", Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples"))
        .env("TMPDIR", folder)
        .current_dir(folder)
        .stdin(Stdio::null());
    command
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files =
        Vec::from_iter(fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name().into()));
    files.sort();
    files
}

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn a_closed_pipe_changes_no_verdict_and_no_file() {
    for (arguments, code) in [
        (&*format!("{WEAKEN} --html page.html"), 0),
        (&format!("{ASSURE} --json --html page.html"), 0),
        ("check missing.smv --html page.html", 2),
        ("translate --to rust $E/models/pump.scan", 0),
        ("--help", 0),
        ("--wrong", 2),
    ] {
        let (folder, (reader, writer)) = (tempfile::tempdir().unwrap(), std::io::pipe().unwrap());
        drop(reader);
        let mut command = certes(folder.path(), "", arguments);
        let status = command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(code), "{arguments}");
        if arguments.contains("--html") {
            assert!(fs::read_to_string(folder.path().join("page.html")).unwrap().trim().ends_with("</html>"));
        }
    }
}

#[test]
fn a_report_that_does_not_fit_on_standard_output_is_no_success() {
    let folder = tempfile::tempdir().unwrap();
    for arguments in [WEAKEN, &format!("{ASSURE} --json"), "translate --to st $E/models/pump.scan"] {
        let full = File::create("/dev/full").unwrap();
        let output = certes(folder.path(), "", arguments).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        assert!(said(&output).contains("cannot write the report"), "{}", said(&output));
    }
}

#[test]
fn warnings_that_cannot_be_written_do_not_cost_the_report() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("modes.csv"), "mode\nidle\n").unwrap();
    let eval = || certes(folder.path(), "", "eval --trace modes.csv --mtl 'G mode != stopped'");
    let whole = eval().output().unwrap();
    assert!(said(&whole).contains("warning"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = eval().stderr(writer).output().unwrap();
    assert_eq!((output.status, output.stdout), (whole.status, whole.stdout));
}

/// With its signal ignored, a limit on the size of files makes writes fail as a full disk does.
const FULL_DISK: &str = "trap '' XFSZ; ulimit -f 0";

#[test]
fn a_full_disk_keeps_the_earlier_file() {
    let of_weaken = ["html", "sarif", "csv"].map(|flag| (WEAKEN, flag));
    let of_assure = ["html", "sarif", "csv", "save", "markdown", "dot"].map(|flag| (ASSURE, flag));
    for (command, flag) in of_weaken.into_iter().chain(of_assure) {
        let (folder, name) = (tempfile::tempdir().unwrap(), format!("report.{flag}"));
        let run =
            |limits| certes(folder.path(), limits, &format!("{command} --{flag} {name}")).output().unwrap();
        run("");
        let earlier = fs::read_to_string(folder.path().join(&name)).unwrap();
        let output = run(FULL_DISK);
        assert_eq!(output.status.code(), Some(2), "--{flag}");
        assert!(said(&output).contains(&format!("cannot write {name}")), "{}", said(&output));
        assert_eq!(fs::read_to_string(folder.path().join(&name)).unwrap(), earlier);
        assert_eq!(files(folder.path()), [PathBuf::from(name)]);
    }
}

#[test]
fn a_full_disk_leaves_no_part_of_a_query() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = "verify $E/programs/multiply.sc --save-queries .";
    let output = certes(folder.path(), FULL_DISK, arguments).output().unwrap();
    assert!(matches!(output.status.code(), Some(2 | 3)), "{}", said(&output));
    assert_eq!(files(folder.path()), [] as [PathBuf; 0]);
}

/// A tool that starts a program of its own, notes both, and never answers.
const STUCK: &str = r#"#!/bin/sh
sleep 60 &
echo $$ $! >> "$NOTES/started"
wait
"#;

/// A zombie has ended: only its new parent is slow to notice.
fn is_running(process: &str) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

fn eventually(is_so: impl Fn() -> bool) -> bool {
    (0..3_000).any(|_| is_so() || (std::thread::sleep(Duration::from_millis(10)), false).1)
}

#[test]
fn an_interrupt_ends_every_program_that_was_started() {
    use std::os::unix::fs::PermissionsExt;

    let check = "check $E/models/lift.smv --mtl 'G F served'";
    for (arguments, signals) in [
        ("verify $E/programs/multiply.sc --solver stuck", "INT"),
        ("verify $E/programs/multiply.sc --solver stuck", "INT TERM"),
        ("verify $E/probabilistic/geometric.heyvl --solver stuck", "TERM"),
        ("verify $E/models/pump.scan --validate", "INT"),
        ("verify $E/models/pump.scan --st-runner stuck", "HUP"),
        (&format!("{check} --engine smt --solver stuck"), "TERM"),
        (&format!("{check} --engine nusmv --checker stuck"), "INT TERM"),
        ("check $E/models/arbiter.pml --mtl 'G F TRUE' --checker stuck", "INT"),
    ] {
        let (folder, tools) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        for name in ["stuck", "rustc"].into_iter().take(1 + usize::from(arguments.contains("--validate"))) {
            fs::write(tools.path().join(name), STUCK).unwrap();
            fs::set_permissions(tools.path().join(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        let mut command =
            certes(folder.path(), "PATH=$NOTES:$PATH", &format!("{arguments} --json --sarif a.sarif"));
        let report = File::create(tools.path().join("report")).unwrap();
        let mut child = command.env("NOTES", tools.path()).stdout(report).spawn().unwrap();
        let started = || fs::read_to_string(tools.path().join("started")).unwrap_or_default();
        assert!(eventually(|| started().ends_with('\n')), "{arguments}");
        let send = format!("for signal in {signals}; do kill -s $signal {}; done", child.id());
        Command::new("sh").args(["-c", &send]).status().unwrap();

        assert_eq!(child.wait().unwrap().code(), Some(3), "{arguments}");
        assert!(eventually(|| !started().split_whitespace().any(is_running)), "{arguments}");
        assert_eq!(files(folder.path()), [PathBuf::from("a.sarif")], "{arguments}");
        for whole in [folder.path().join("a.sarif"), tools.path().join("report")] {
            serde_json::from_slice::<serde_json::Value>(&fs::read(whole).unwrap()).unwrap();
        }
    }
}

#[test]
fn a_hang_up_that_is_ignored_stays_ignored() {
    // The checker answers only after it has sent the signal to the command.
    let folder = tempfile::tempdir().unwrap();
    let checker = "kill -s HUP $PPID; sleep 0.3; echo '-- specification f is true'";
    fs::write(folder.path().join("checker"), checker).unwrap();
    let check =
        "check $E/models/lift.smv --mtl TRUE --allow-vacuous --engine nusmv --checker \"sh $PWD/checker\"";
    assert_eq!(certes(folder.path(), "trap '' HUP", check).output().unwrap().status.code(), Some(0));
}
