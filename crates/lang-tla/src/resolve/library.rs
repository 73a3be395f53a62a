//! Finds and parses the modules that a specification names.

use std::path::PathBuf;
use std::rc::Rc;

use certes_syntax::{Diagnostic, Source};
use rustc_hash::FxHashMap;

use super::Resolved;
use crate::parser::ast::{Module, Name};
use crate::parser::{parse_later_module, parse_module};

/// What the names of built-in sources start with.
pub(super) const BUILT_IN: &str = "<built in> ";

macro_rules! modules {
    ($($name:ident)*) => { &[$((stringify!($name), include_str!(concat!("../standard/", stringify!($name), ".tla")))),*] };
}

/// As in TLC, a file of the same name does not replace these.
const STANDARD: &[(&str, &str)] = modules!(Bags FiniteSets Integers Naturals Reals Sequences TLC);
const FALLBACKS: &[(&str, &str)] = modules!(Json Natives Randomization RealTime TLCExt);

/// The prover's modules, and what they extend. The rest of them matters only to proofs.
const PROOF_LIBRARY: &[(&str, &str)] = &[
    ("TLAPS", ""),
    ("NaturalsInduction", "EXTENDS Integers"),
    ("WellFoundedInduction", "EXTENDS Integers"),
    ("FunctionTheorems", "EXTENDS Integers"),
    ("FiniteSetTheorems", "EXTENDS Integers, FiniteSets, Sequences"),
    ("SequenceTheorems", "EXTENDS Integers, Sequences"),
    ("SequencesExtTheorems", "EXTENDS Integers, Sequences"),
    ("BagsTheorems", "EXTENDS Integers, Bags"),
];

#[derive(Debug, Default)]
pub(crate) struct Library {
    folders: Vec<PathBuf>,
    parsed: FxHashMap<String, Rc<Module>>,
    /// The strings of each source, which TLC meets only when it has parsed them all.
    pub(super) texts: FxHashMap<u32, Vec<String>>,
}

impl Library {
    pub(crate) fn new(folders: Vec<PathBuf>) -> Self {
        Self { folders, ..Self::default() }
    }

    pub(super) fn parse(
        &mut self,
        source: &Source,
        resolved: &mut Resolved,
    ) -> Result<Rc<Module>, Diagnostic> {
        let file = resolved.add_source(source);
        let parsed = parse_module(source, file)?;
        if !source.name().starts_with(BUILT_IN) {
            resolved.spellings.extend(parsed.words);
            self.texts.insert(file, parsed.texts);
        }
        Ok(self.add(parsed.tree))
    }

    fn add(&mut self, module: Module) -> Rc<Module> {
        let module = Rc::new(module);
        self.parsed.insert(module.name.text.clone(), module.clone());
        module
    }

    pub(super) fn find(&mut self, name: &Name, resolved: &mut Resolved) -> Result<Rc<Module>, Diagnostic> {
        if let Some(module) = self.parsed.get(&name.text) {
            return Ok(module.clone());
        }
        let wanted = &name.text;
        let among = |modules: &[(&str, &'static str)]| {
            modules.iter().find(|each| each.0 == wanted).map(|each| each.1)
        };
        let built_in = |text: &str| Source::new(format!("{BUILT_IN}{wanted}"), text);
        let file = self
            .folders
            .iter()
            .map(|folder| folder.join(format!("{wanted}.tla")))
            .find(|path| path.is_file());
        let source = match (among(STANDARD), file, among(FALLBACKS), among(PROOF_LIBRARY)) {
            (_, _, Some(text), _) if resolved.is_built_in(name.place) => built_in(text),
            (Some(text), ..) | (_, None, Some(text), _) => built_in(text),
            (_, Some(path), ..) => Source::read(path)?,
            _ if let Some(parsed) = parse_later_module(&resolved.sources[0], 0, wanted) => {
                let parsed = parsed?;
                resolved.spellings.extend(parsed.words.into_iter().chain(parsed.texts));
                return Ok(self.add(parsed.tree));
            }
            (.., Some(extends)) => built_in(&format!("---- MODULE {wanted} ---- {extends} ====")),
            _ => {
                return Err(resolved
                    .error(name.place, format!("cannot find the module `{wanted}`"))
                    .with_help(format!(
                        "put {wanted}.tla beside the specification, or its folder on the search path"
                    ))
                    .suggest(wanted, STANDARD.iter().map(|each| each.0)));
            }
        };
        let module = self.parse(&source, resolved)?;
        if module.name.text != *wanted {
            return Err(resolved
                .error(module.name.place, format!("the module in {wanted}.tla must be named `{wanted}`")));
        }
        Ok(module)
    }
}
