//! The built-in languages. Each is written as a user's own would be.

#[cfg(feature = "external")]
mod external;
#[cfg(feature = "heyvl")]
mod heyvl;
#[cfg(feature = "logika")]
mod logika;
#[cfg(feature = "lustre")]
mod lustre;
#[cfg(any(feature = "heyvl", feature = "logika"))]
mod program;
mod requirements;
#[cfg(feature = "scan")]
mod scan;
#[cfg(feature = "smv")]
mod smv;
#[cfg(feature = "smv")]
mod smv_assuming;
mod system;
#[cfg(feature = "tla")]
mod tla;

use crate::language::Language;

/// The first that takes a file gets it, so another checker can be asked for an SMV file and for no controller.
pub(crate) fn built_in() -> Vec<Box<dyn Language>> {
    vec![
        #[cfg(feature = "tla")]
        Box::new(tla::Tla),
        #[cfg(feature = "scan")]
        Box::new(scan::Scan),
        #[cfg(feature = "scan")]
        Box::new(scan::StructuredText),
        #[cfg(feature = "logika")]
        Box::new(logika::Logika),
        #[cfg(feature = "heyvl")]
        Box::new(heyvl::Heyvl),
        #[cfg(feature = "lustre")]
        Box::new(lustre::Lustre),
        #[cfg(feature = "external")]
        Box::new(external::External::Spin),
        #[cfg(feature = "external")]
        Box::new(external::External::NuSmv),
        #[cfg(feature = "smv")]
        Box::new(smv::Smv),
        Box::new(requirements::Requirements),
    ]
}
