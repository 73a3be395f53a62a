//! Tests of the public API.

#[cfg(all(feature = "csv", feature = "json"))]
mod layouts;
#[cfg(all(
    feature = "can",
    feature = "fst",
    feature = "mcap",
    feature = "parquet",
    feature = "ulog",
    feature = "vcd"
))]
mod recordings;
#[cfg(all(feature = "csv", feature = "json"))]
mod times;
