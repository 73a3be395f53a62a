//! Tests of the public API.

#[cfg(all(feature = "csv", feature = "json"))]
mod layouts;
#[cfg(all(feature = "csv", feature = "json"))]
mod times;
