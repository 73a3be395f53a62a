//! What a client may set, in `initializationOptions` or under `certes` in its configuration.

use std::path::PathBuf;
use std::time::Duration;

use certes_driver::Options;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Settings {
    /// A solver's command line. If it is empty, one is sought as the command does.
    solver: String,
    timeout: f64,
    query_timeout: f64,
    /// Further folders of TLA+ modules, or of what a `.st` file uses.
    module_path: Vec<PathBuf>,
    /// The URL of the manual's folder.
    pub(crate) docs: Option<String>,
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

    /// The options for a file of the language that has this name.
    pub(crate) fn options(&self, language: &str) -> Options {
        let mut options = Options::default();
        options.language = Some(language.to_owned());
        if !self.solver.trim().is_empty() {
            options.solver.commands.push(self.solver.clone());
        }
        options.solver.query_timeout = Some(Duration::from_secs_f64(self.query_timeout));
        if language == "tla" {
            options.model.module_path.clone_from(&self.module_path);
        }
        // Every property has a lens to fill, and no save should start a compiler.
        options.model.keep_going = true;
        options.proof.validate = Some(false);
        // The server itself marks each claim that checked nothing.
        options.allow_vacuous = true;
        options
    }
}
