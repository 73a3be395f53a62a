//! What a client may set, in `initializationOptions` or under `certes` in its configuration.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use crate::protocol;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Settings {
    /// A solver's command line. If it is empty, one is sought as the command does.
    pub(crate) solver: String,
    timeout: f64,
    query_timeout: f64,
    /// Further folders of TLA+ modules.
    pub(crate) module_path: Vec<PathBuf>,
    /// The URL of the manual's folder.
    docs: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            solver: String::new(),
            timeout: 120.0,
            query_timeout: 10.0,
            module_path: Vec::new(),
            docs: None,
        }
    }
}

impl Settings {
    pub(crate) fn read(value: &serde_json::Value) -> Result<Self, String> {
        let settings =
            Option::<Self>::deserialize(value).map_err(|error| error.to_string())?.unwrap_or_default();
        if [settings.timeout, settings.query_timeout].iter().all(|seconds| (0.001..=1e9).contains(seconds)) {
            Ok(settings)
        } else {
            Err("a timeout is a number of seconds from 0.001 to 10^9".to_owned())
        }
    }

    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs_f64(self.timeout)
    }

    pub(crate) fn query_timeout(&self) -> Duration {
        Duration::from_secs_f64(self.query_timeout)
    }

    /// By default, the manual of the checkout that the server was built from, while that exists.
    pub(crate) fn docs(&self) -> Option<String> {
        let built_from = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").canonicalize().ok();
        self.docs.clone().or_else(|| Some(protocol::uri(&built_from()?)))
    }
}
