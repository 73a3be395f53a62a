//! Gathers the certificates of a run's claims into one file, and has a second solver check each.

use std::path::{Path, PathBuf};

use certes_assurance::ContentHash;
use certes_base::Budget;
use certes_lasso::mtl::{Context, Formula, Interval};
use certes_model_check::system::{Certificate, Uncertified};
use certes_report::{Certification, Report};
use certes_smt_bridge::{Solver, Status};
use certes_syntax::Diagnostic;

use crate::options::Options;

const HEADER: &str = "\
; A certificate of Certes. Its claims hold if there is a check for each, and every check is `unsat`.
; Each check stands alone, and those of one claim repeat the same definitions.

";

/// What a [`Subject`](crate::Subject) is asked to certify.
#[derive(Debug)]
#[non_exhaustive]
pub enum Certified<'a, A> {
    /// That a formula holds.
    Formula(&'a Formula<A>),
    /// That a context holds with one interval, and fails with the next stronger.
    Bound {
        /// The context.
        context: &'a Context<A>,
        /// The interval that holds.
        interval: Interval,
        /// The one that fails.
        refuted: Interval,
    },
}

#[derive(Debug)]
pub(crate) struct Certifier {
    file: PathBuf,
    /// The solver of a cross-check.
    referee: Option<Solver>,
    text: String,
}

/// A comment that stays one, whatever its text.
fn comment(text: &str) -> String {
    format!(
        "; {}\n",
        text.replace(|character: char| character.is_control() || "\u{2028}\u{2029}".contains(character), " ")
    )
}

impl Certifier {
    /// `None` if the options ask for no certificate.
    pub(crate) fn new(options: &Options) -> Result<Option<Self>, Diagnostic> {
        let Some(file) = options.model.certificate.clone() else { return Ok(None) };
        let referee = options.solver.cross_check.then(|| options.solver.second()).transpose()?;
        Ok(Some(Self { file, referee, text: HEADER.to_owned() }))
    }

    /// Adds the certificate of these statements, or says why there is none.
    pub(crate) fn add(
        &mut self,
        statements: &[String],
        found: Result<Certificate, Uncertified>,
        budget: &Budget,
    ) -> Certification {
        let mut certification = Certification::default();
        statements.iter().for_each(|statement| self.text += &comment(&format!("Claim: {statement}")));
        let certificate = match found {
            Ok(certificate) => certificate,
            Err(why) => {
                self.text += &(comment(&format!("There is no certificate of this: {why}.")) + "\n");
                certification.absent = Some(why.to_string());
                return certification;
            }
        };
        let script = certificate.to_string();
        self.text += &(comment(&format!("The invariant is that of the {} engine.", certificate.engine()))
            + "\n"
            + &script);
        certification.file = Some(self.file.display().to_string());
        if let Some(referee) = &self.referee {
            let name = referee.to_string();
            match referee.run_script(&script, budget) {
                Ok(answers) if answers.iter().all(|answer| *answer == Status::Unsat) => {
                    certification.accepted_by = Some(name)
                }
                Ok(answers) if answers.contains(&Status::Sat) => {
                    certification.doubt = Some(format!("`{name}` rejects the certificate"))
                }
                Ok(_) => certification.doubt = Some(format!("`{name}` could not decide the certificate")),
                Err(error) => {
                    certification.doubt = Some(format!("`{name}` did not check the certificate: {error}"))
                }
            }
        }
        certification
    }

    /// Writes the file, and gives each claim that it covers its hash.
    pub(crate) fn finish(self, report: &mut Report) -> Result<(), Diagnostic> {
        let is_this = |input: &PathBuf| is_same_file(input, &self.file);
        if report.inputs.iter().any(is_this) {
            return Err(Diagnostic::error(format!(
                "{} is an input of this run, so no certificate is written to it",
                self.file.display()
            )));
        }
        std::fs::write(&self.file, &self.text)
            .map_err(|error| Diagnostic::error(format!("cannot write {}: {error}", self.file.display())))?;
        let hash = ContentHash::of(self.text.as_bytes()).to_string();
        let certifications = report.claims.iter_mut().filter_map(|claim| claim.certificate.as_mut());
        certifications.filter(|each| each.file.is_some()).for_each(|each| each.hash = Some(hash.clone()));
        // No other output may take its place.
        report.inputs.push(self.file);
        Ok(())
    }
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    matches!((first.canonicalize(), second.canonicalize()), (Ok(first), Ok(second)) if first == second)
}
