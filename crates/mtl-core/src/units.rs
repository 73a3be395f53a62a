//! Times as people write them.

use std::time::Duration;

use crate::ParseError;

/// Reads a time such as `10ms`, `1.5 s` or `2 minutes`, exactly.
///
/// ```
/// assert_eq!(certes_mtl_core::parse_duration("0.25 s")?.as_millis(), 250);
/// # Ok::<(), certes_mtl_core::ParseError>(())
/// ```
pub fn parse_duration(text: &str) -> Result<Duration, ParseError> {
    certes_base::time::parse_duration(text)
        .map_err(|why| ParseError::new(format!("`{}` {why}", text.trim()), 0..text.len()))
}
