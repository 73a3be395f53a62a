//! A verifier for a small language.

fn main() {}
