//! JUnit XML has no element for a failure outside the tests, so writers make up a test case for it.

/// The whole names that Surefire, Gradle, Ant and gotestsum give such a case.
const NAMES: [&str; 4] = ["initializationError", "executionError", "classMethod", "TestMain"];

/// How the names begin that Python's unittest, Mocha, Jest and go-junit-report give it.
const BEGINNINGS: [&str; 8] = [
    "setUpClass",
    "tearDownClass",
    "setUpModule",
    "tearDownModule",
    "Test execution failure",
    "Test suite failed to run",
    "[build failed]",
    "[setup failed]",
];

/// Mocha puts these after the titles of the suites around the hook.
const HOOKS: [&str; 4] =
    ["\"before all\" hook", "\"after all\" hook", "\"before each\" hook", "\"after each\" hook"];

/// Whether a test case that did not pass stands for a fixture. GoogleTest and Surefire leave its name empty, and
/// others repeat that of its class.
pub(super) fn is_made_up(class: &str, name: &str) -> bool {
    name.is_empty()
        || name == class
        || (class, name) == ("pytest", "internal")
        || NAMES.contains(&name)
        || BEGINNINGS.iter().any(|beginning| name.starts_with(beginning))
        || HOOKS.iter().any(|hook| name.contains(hook))
}

/// Whether an error's message is pytest's for a fixture's teardown. It blames the last test that used the fixture,
/// however many shared it.
pub(super) fn is_teardown(message: &str) -> bool {
    message.starts_with("failed on teardown") || message == "test teardown failure"
}
