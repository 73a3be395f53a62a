//! Users' own profiles.

use std::collections::BTreeMap;

use super::schema::{ProfileEntry, Word};
use super::{TextFile, find_profile};
use crate::{Profile, ReadError};

/// The built-in profiles and the manifest's. One may extend any that stands before it.
pub(super) fn resolve(
    file: &TextFile,
    entries: BTreeMap<Word, ProfileEntry>,
) -> Result<Vec<Profile>, ReadError> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_by_key(|(name, _)| name.span().start);
    let mut profiles = Vec::from_iter(Profile::built_in());
    for (name, entry) in entries {
        if find_profile(&profiles, name.get_ref()).is_ok() {
            return Err(
                file.error(name.span(), format!("there is already a profile `{name}`: choose another name"))
            );
        }
        let base = match &entry.extends {
            Some(base) => {
                find_profile(&profiles, base.get_ref()).map_err(|why| file.error(base.span(), why))?
            }
            None => &profiles[0],
        };
        let mut profile = base.clone().with_name(name.into_inner());
        profile.floor = entry.floor.unwrap_or(profile.floor);
        profile.fresh = entry.fresh.unwrap_or(profile.fresh);
        profile.non_vacuous = entry.non_vacuous.unwrap_or(profile.non_vacuous);
        profile.allow_vacuous = entry.allow_vacuous.unwrap_or(profile.allow_vacuous);
        profile.proved_warrants = entry.proved_warrants.unwrap_or(profile.proved_warrants);
        profile.float64 = entry.float64.unwrap_or(profile.float64);
        profile.gates = entry.gates.unwrap_or(profile.gates);
        profile.backends = entry.backends.unwrap_or(profile.backends);
        profiles.push(profile);
    }
    Ok(profiles)
}
