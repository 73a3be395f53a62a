//! Tests of the public API.

mod forms;
mod meaning;
mod syntax;
