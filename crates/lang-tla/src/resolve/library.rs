//! Finds and parses the modules that a specification names.

use std::path::PathBuf;
use std::rc::Rc;

use certes_syntax::{Diagnostic, Source};
use rustc_hash::FxHashMap;

use super::{Resolved, community};
use crate::parser::ast::{Module, Name};
use crate::parser::{parse_later_module, parse_module};

/// What the names of built-in sources start with.
pub(super) const BUILT_IN: &str = "<built in> ";

/// The names and texts of some modules in one of the source's folders.
macro_rules! modules {
    ($folder:literal: $($name:ident)*) => {
        &[$((stringify!($name), include_str!(concat!("../", $folder, "/", stringify!($name), ".tla")))),*]
    };
}
pub(super) use modules;

/// As in TLC, a file of the same name does not replace these.
const STANDARD: &[(&str, &str)] = modules!("standard": Bags FiniteSets Integers Naturals Reals Sequences TLC);
const FALLBACKS: &[(&str, &str)] = modules!("standard": Json Natives Randomization RealTime TLCExt Toolbox);

/// The prover's modules, and what they extend. The rest of them matters only to proofs.
const PROOF_LIBRARY: &[(&str, &str)] = &[
    ("TLAPS", ""),
    ("NaturalsInduction", "EXTENDS Integers"),
    ("WellFoundedInduction", "EXTENDS Integers"),
    ("FunctionTheorems", "EXTENDS Integers, Functions"),
    ("FiniteSetTheorems", "EXTENDS Integers, FiniteSets, Sequences, Functions"),
    ("FiniteSetsExtTheorems", "EXTENDS FiniteSetsExt"),
    ("FoldsTheorems", "EXTENDS Folds, FiniteSets"),
    ("GraphTheorems", "EXTENDS Graphs"),
    ("QuorumTheorems", "EXTENDS Quorum, Integers, FiniteSets"),
    ("SequenceTheorems", "EXTENDS Integers, Sequences, Functions"),
    ("SequencesExtTheorems", "EXTENDS SequencesExt"),
    ("BagsTheorems", "EXTENDS Integers, Bags"),
];

pub(super) enum Origin {
    Users(Rc<Module>),
    /// With its text.
    BuiltIn(String),
}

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
        resolved.spellings.extend(parsed.words);
        self.texts.insert(file, parsed.texts);
        Ok(self.add(parsed.tree))
    }

    fn add(&mut self, module: Module) -> Rc<Module> {
        let module = Rc::new(module);
        self.parsed.insert(module.name.text.clone(), module.clone());
        module
    }

    /// Where the module of a name is. A built-in module takes only others that are built in.
    pub(super) fn locate(&mut self, name: &Name, resolved: &mut Resolved) -> Result<Origin, Diagnostic> {
        let wanted = &name.text;
        let among = |modules: &[(&str, &'static str)]| {
            modules.iter().find(|each| each.0 == wanted).map(|each| each.1.to_owned())
        };
        let standard = among(STANDARD);
        let fallback = among(FALLBACKS)
            .or_else(|| among(community::MODULES))
            .or_else(|| Some(format!("---- MODULE {wanted} ---- {} ====", among(PROOF_LIBRARY)?)));
        let mut files = self.folders.iter().map(|folder| folder.join(format!("{wanted}.tla")));
        let module = match (standard, fallback) {
            (Some(text), _) | (_, Some(text)) if resolved.is_built_in(name.place) => {
                return Ok(Origin::BuiltIn(text));
            }
            _ if let Some(module) = self.parsed.get(wanted) => module.clone(),
            (Some(text), _) => return Ok(Origin::BuiltIn(text)),
            _ if let Some(path) = files.find(|path| path.is_file()) => {
                self.parse(&Source::read(path)?, resolved)?
            }
            _ if let Some(parsed) = parse_later_module(&resolved.sources[0], 0, wanted) => {
                let parsed = parsed?;
                resolved.spellings.extend(parsed.words.into_iter().chain(parsed.texts));
                self.add(parsed.tree)
            }
            (_, Some(text)) => return Ok(Origin::BuiltIn(text)),
            (None, None) => {
                let known = STANDARD.iter().chain(community::MODULES).map(|each| each.0);
                return Err(resolved
                    .error(name.place, format!("cannot find the module `{wanted}`"))
                    .with_help(format!(
                        "put {wanted}.tla beside the specification, or its folder on the search path"
                    ))
                    .suggest(wanted, known));
            }
        };
        if module.name.text != *wanted {
            return Err(resolved
                .error(module.name.place, format!("the module in {wanted}.tla must be named `{wanted}`")));
        }
        Ok(Origin::Users(module))
    }

    /// Parses a built-in module once. `key` is its name after [`BUILT_IN`].
    pub(super) fn built_in(
        &mut self,
        key: &str,
        text: &str,
        resolved: &mut Resolved,
    ) -> Result<Rc<Module>, Diagnostic> {
        if let Some(module) = self.parsed.get(key) {
            return Ok(module.clone());
        }
        let source = Source::new(key, text);
        let module = Rc::new(parse_module(&source, resolved.add_source(&source))?.tree);
        self.parsed.insert(key.to_owned(), module.clone());
        Ok(module)
    }
}
