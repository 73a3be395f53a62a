//! Tests of the public API.

mod contexts;
mod forms;
mod meaning;
mod syntax;
