//! What is wrong or lacking, and where.

use certes_lang_lustre::Severity;

use crate::model;

fn node(body: &str) -> String {
    format!("node n(x: int; b: bool) returns (y: int);\nlet\n{body}\ntel")
}

#[test]
fn each_error_has_its_place() {
    for (body, column, message) in [
        ("y = y + 1;", 1, "`y` depends on itself at the same instant"),
        ("y = 0 -> y;", 1, "`y` depends on itself at the same instant"),
        ("y = x + 1.0;", 5, "int and real do not go together"),
        ("y = if x then 1 else 2;", 8, "expected bool, but this is int"),
        ("y = z;", 5, "unknown name `z`"),
        ("y = 1; y = 2;", 8, "`y` has two equations"),
        ("y = 1; x = 2;", 8, "`x` is an input, so it has no equation"),
        ("y = n(x, b);", 5, "`n` calls itself"),
        ("y = (1, 2);", 5, "this gives 2 values, but 1 are defined"),
        ("y = x.speed;", 7, "int has no field `speed`"),
        ("y = 1 (* open", 7, "this comment is never closed"),
    ] {
        let error = model(&node(body)).unwrap_err();
        let place = error.position().map(|place| (place.line, place.column));
        assert_eq!((error.severity(), place, error.message()), (Severity::Error, Some((3, column)), message));
    }
}

#[test]
fn what_is_lacking_is_unsupported_at_its_line() {
    for body in [
        "y = x when b;",
        "y = any { z: int | z > x };",
        "y = 0; check forall (i: int) i = i;",
        "if b then y = 1; else y = 2; fi",
        "y = int (int8 x);",
        "y = (activate n every b)(x, b);",
        "y = 1; --@guarantee y = 2;",
    ] {
        let error = model(&node(body)).unwrap_err();
        assert_eq!((error.severity(), error.position().unwrap().line), (Severity::Unsupported, 3), "{error}");
    }
}

#[test]
fn what_would_grow_without_end_meets_a_limit() {
    let doubling = |level: usize| {
        format!("node n{}(x: int) returns (y: int); let y = n{level}(x) + n{level}(x + 1); tel\n", level + 1)
    };
    let calls = format!(
        "node n0(x: int) returns (y: int); let y = x; tel\n{}",
        String::from_iter((0..40).map(doubling))
    );
    let squares =
        String::from_iter((0..40).map(|level| format!("const c{} = c{level} * c{level};", level + 1)));
    for text in [
        calls,
        format!("const c0 = 3; {squares} {}", node("y = c40;")),
        node("y = (0^1000000^1000000)[x][x];"),
        node(&format!("y = {}x;", "- ".repeat(5000))),
    ] {
        let error = model(&text).unwrap_err();
        assert!(error.message().contains("limit of"), "{error}");
    }
}
