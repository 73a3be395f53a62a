//! Finds the declarations that a file needs from others.

use std::collections::HashMap;

use certes_syntax::Source;
use indexmap::IndexMap;

use super::contents::Contents;
use super::{LIBRARY, Parsed, Parser};
use crate::Settings;
use crate::joined::{Extent, Joined, Offer};
use crate::lexer::Token;

/// For each global name in lower case, the files that declare it.
pub(super) type Offers<'f> = IndexMap<String, Vec<Offer<'f>>>;

/// Declarations at the end of the source, which count only once their names are missed.
#[derive(Default)]
pub(super) struct Shelf {
    /// Where the first of them starts.
    pub(super) start: Option<usize>,
    left: HashMap<String, usize>,
    taken: Vec<String>,
}

pub(super) fn offers(settings: &Settings) -> Offers<'_> {
    let mut offers = Offers::new();
    for file in &settings.others {
        for extent in extents(file) {
            offers.entry(extent.name.clone()).or_default().push((file, extent));
        }
    }
    if settings.has_library {
        for extent in extents(&LIBRARY) {
            offers.entry(extent.name.clone()).or_insert(vec![(&LIBRARY, extent)]);
        }
    }
    offers
}

/// A file that cannot be read declares nothing.
fn extents(file: &Source) -> Vec<Extent> {
    let contents = Parser::plain(file).and_then(|mut parser| parser.contents());
    contents.map(|contents| contents.extents).unwrap_or_default()
}

/// The declarations that a reading misses, one after another. To start again for each would take quadratic time.
pub(super) fn missed<'f>(joined: &Joined, offers: &'f Offers<'f>, settings: &Settings) -> Vec<&'f Offer<'f>> {
    let mut all = joined.clone();
    let left = all.borrow(offers.values().filter(|offers| offers.len() == 1).flatten());
    let Ok(mut parser) = Parser::plain(&all.whole) else { return Vec::new() };
    parser.own_end = joined.main.text().len();
    parser.shelf = Shelf { start: Some(joined.whole.text().len()), left, taken: Vec::new() };
    parser.budget = settings.budget.clone();
    // The reading that follows reports any error.
    _ = parser.project(settings);
    parser.shelf.taken.iter().filter_map(|name| offers.get(name)).flatten().collect()
}

impl Parser<'_> {
    /// Declares a name that nothing else does, if it is on the shelf, and tells whether it is.
    pub(super) fn take_from_shelf(&mut self, name: Token<'_>) -> Parsed<bool> {
        let key = name.text.to_lowercase();
        if self.unit.instance.is_standard || self.names.globals.contains_key(&key) {
            return Ok(false);
        }
        let Some(start) = self.shelf.left.remove(&key) else { return Ok(false) };
        self.shelf.taken.push(key);
        let place = (self.last, self.next);
        self.go_to(start);
        let listed = self.list_next(&mut Contents::default());
        (self.last, self.next) = place;
        listed.map(|()| true)
    }
}
