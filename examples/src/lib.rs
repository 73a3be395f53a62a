//! The programs are in `src/bin`. This library only runs the Rust examples of the README and the manual.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
