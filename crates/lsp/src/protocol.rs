//! Positions and file names as the protocol writes them.

use std::path::{Path, PathBuf};

use certes_driver::{Source, Span};
use gen_lsp_types::{Position, Range};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Counted from 0, and along a line in UTF-16 units, which every client understands.
fn position(source: &Source, offset: usize) -> Position {
    let line = source.position(offset).line;
    let start = source.line_span(line).map_or(0, Span::start);
    let units = source.slice(Span::new(start, offset)).encode_utf16().count();
    Position::new(line as u32 - 1, units as u32)
}

pub(crate) fn range(source: &Source, span: Span) -> Range {
    Range::new(position(source, span.start()), position(source, span.end()))
}

/// The span of a position's line, and its offset, which is held within that line.
pub(crate) fn locate(source: &Source, position: Position) -> Option<(Span, usize)> {
    let line = source.line_span(position.line as usize + 1)?;
    let mut units = 0;
    let inside = source.slice(line).char_indices().find(|(_, character)| {
        units += character.len_utf16();
        units > position.character as usize
    });
    Some((line, inside.map_or(line.end(), |(at, _)| line.start() + at)))
}

/// The path of a `file:` URI.
pub(crate) fn path(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let local =
        rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).filter(|path| path.starts_with('/'));
    let path = percent_decode_str(local.unwrap_or(rest)).decode_utf8_lossy();
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    Some(path.get(usize::from(has_drive)..)?.into())
}

pub(crate) fn uri(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let slashed = path.to_string_lossy().trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(slashed.trim_start_matches('/'), ESCAPED))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf_16_units() {
        let source = Source::new("t", "a\r\n∞𝔼x\ry");
        let (x, at) = (source.text().find('x').unwrap(), |line, character| Position { line, character });
        assert_eq!(position(&source, x), at(1, 3));
        let offsets =
            [at(1, 3), at(1, 2), at(1, 99), at(2, 0), at(3, 0)].map(|each| Some(locate(&source, each)?.1));
        assert_eq!(offsets, [Some(x), Some(x - 4), Some(x + 1), Some(x + 2), None]);
    }

    #[test]
    #[cfg(unix)]
    fn a_path_survives_as_a_uri() {
        let odd = Path::new("/a b/∀#(1)%.tla");
        assert_eq!(path(&uri(odd)).as_deref(), Some(odd));
        assert_eq!(path("untitled:one"), None);
    }
}
