//! A root module and all that it names, read and resolved but not evaluated.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use certes_syntax::{Diagnostic, Location, Outline, Severity, Source, SymbolKind};

use crate::parser::ast::{DefinitionForm, Name, Place};
use crate::parser::pluscal::{self, FurtherFairness, Remark};
use crate::resolve::{Body, Library, Resolved, Resolver, Symbol};

/// A TLA+ module with the modules that it extends or instantiates.
///
/// Reading never fails and evaluates nothing, so an editor can do it at each change.
///
/// ```
/// use certes_lang_tla::{Source, Specification};
///
/// let source = Source::new("Tank.tla", "---- MODULE Tank ----\nVARIABLE level\nFull == levle = 9\n====");
/// let specification = Specification::parse(&source, &[]);
/// assert_eq!(specification.diagnostics()[0].help(), Some("did you mean `level`?"));
/// assert_eq!(Vec::from_iter(specification.outline().symbols().iter().map(|each| &each.name)), ["level", "Full"]);
/// ```
#[derive(Clone, Debug)]
pub struct Specification {
    pub(crate) resolved: Arc<Resolved>,
    pub(crate) further_fairness: Vec<FurtherFairness>,
    diagnostics: Vec<Diagnostic>,
}

impl Resolved {
    pub(crate) fn locate(&self, place: Place) -> Location {
        Location { source: self.source(place).clone(), span: place.span() }
    }
}

impl Specification {
    /// Reads a module. Those that it names are built in, or else are sought in `folders`, in order.
    pub fn parse(source: &Source, folders: &[PathBuf]) -> Self {
        let (resolved, diagnostics) = Resolver::specification(source, Library::new(folders.to_vec()));
        let stands_alone = !resolved.variables.is_empty() && diagnostics.iter().all(is_warning);
        let mut specification =
            Self { resolved: Arc::new(resolved), further_fairness: Vec::new(), diagnostics };
        let remarks =
            Vec::from_iter(specification.sources().filter_map(|each| pluscal::review(each, stands_alone)));
        for remark in remarks.into_iter().rev() {
            match remark {
                // These come first, since a missing or old translation is the cause of other errors.
                Remark::Plain(diagnostic) => specification.diagnostics.insert(0, diagnostic),
                Remark::FurtherFairness(fairness) => specification.further_fairness.push(fairness),
            }
        }
        specification
    }

    /// Reads a file. Modules are sought in its own folder, and then in `folders`.
    pub fn read(path: impl AsRef<Path>, folders: &[PathBuf]) -> Result<Self, Diagnostic> {
        let own = path.as_ref().parent().map(Path::to_path_buf);
        Ok(Self::parse(&Source::read(path)?, &Vec::from_iter(own.into_iter().chain(folders.iter().cloned()))))
    }

    /// Errors of syntax and of names, and warnings.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn first_error(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|each| !is_warning(each))
    }

    /// The modules that were read, the root first, without the built-in ones.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        let is_users = |&(_, file): &(_, u32)| !self.resolved.is_built_in(Place { file, ..Place::default() });
        self.resolved.sources.iter().zip(0..).filter(is_users).map(|(source, _)| source)
    }

    /// What the root module declares, in order, and the uses of those names.
    pub fn outline(&self) -> Outline {
        let mut declared = Vec::from_iter(self.resolved.names.iter().filter_map(|(text, symbol)| {
            let (Name { place, .. }, kind, body) = match symbol {
                Symbol::Instance(instance) => (&instance.name, SymbolKind::Module, None),
                Symbol::Definition(id) => {
                    let definition = &self.resolved.definitions[*id];
                    let (kind, body) = match definition.body {
                        Body::Constant => (SymbolKind::Constant, None),
                        Body::Variable(_) => (SymbolKind::Variable, None),
                        Body::Term(body) if definition.form == DefinitionForm::Fact => {
                            (SymbolKind::Claim, Some(body))
                        }
                        Body::Term(body) => (SymbolKind::Function, Some(body)),
                        _ => (SymbolKind::Function, None),
                    };
                    (&definition.name, kind, body)
                }
                Symbol::Local { .. } | Symbol::Bound(_) | Symbol::Module(_) => return None,
            };
            let extent = body.map_or(*place, |body| place.to(self.resolved.terms[body].place)).span();
            is_in_root(place).then(|| (text, kind, place.span(), extent))
        }));
        declared.sort_by_key(|&(_, _, span, _)| span);
        let mut outline = Outline::default();
        declared
            .into_iter()
            .for_each(|(name, kind, span, extent)| outline.declare_with_extent(name, kind, span, extent));
        let uses =
            self.resolved.uses.iter().filter(|(used, defined)| is_in_root(used) && is_in_root(defined));
        uses.for_each(|(used, defined)| outline.refer(used.span(), defined.span()));
        outline
    }

    /// Where the name that is used at an offset of the root module is declared, in whichever module.
    /// Parameters and bound names are not covered.
    pub fn definition_at(&self, offset: usize) -> Option<Location> {
        let is_there =
            |used: &Place| used.file == 0 && (used.start as usize..=used.end as usize).contains(&offset);
        let &(_, defined) = self.resolved.uses.iter().find(|(used, _)| is_there(used))?;
        (defined.end > 0).then(|| self.resolved.locate(defined))
    }
}

fn is_warning(diagnostic: &Diagnostic) -> bool {
    diagnostic.severity() == Severity::Warning
}

fn is_in_root(place: &Place) -> bool {
    place.file == 0 && place.end > 0
}
