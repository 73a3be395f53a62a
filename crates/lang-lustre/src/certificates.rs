//! Certificates of what a model has found to hold.

use certes_model_check::mtl::{Context, Formula, Interval};
use certes_model_check::system::{Certificate, SystemChecker, Uncertified};
use certes_model_check::{Budget, Property, Reason};

use crate::lower::Flat;
use crate::model::Checked;
use crate::{Condition, Model, Specification};

impl Model {
    /// One certificate for some of the [`specifications`](Self::specifications), each of which may need the others.
    pub fn certify(
        &mut self,
        specifications: &[&Specification],
        budget: &Budget,
    ) -> Result<Certificate, Uncertified> {
        self.certified(budget, |checker, flat| {
            let duties = flat.duties.iter().filter(|duty| specifications.contains(&&duty.specification));
            Ok(checker.certify(&Vec::from_iter(duties.map(|duty| duty.property.clone())), budget))
        })
    }

    /// A certificate that a formula holds.
    pub fn certify_formula(
        &mut self,
        formula: &Formula<Condition>,
        budget: &Budget,
    ) -> Result<Certificate, Uncertified> {
        self.certified(budget, |checker, flat| {
            Ok(checker.certify(&[Property::Mtl(flat.formula(formula)?)], budget))
        })
    }

    /// A certificate that the context holds with `interval`, and that a finite run breaks it with `refuted`.
    pub fn certify_bound(
        &mut self,
        context: &Context<Condition>,
        interval: Interval,
        refuted: Interval,
        budget: &Budget,
    ) -> Result<Certificate, Uncertified> {
        self.certified(budget, |checker, flat| {
            Ok(checker.certify_bound(&flat.context(context)?, interval, refuted, budget))
        })
    }

    fn certified(
        &mut self,
        budget: &Budget,
        question: impl Fn(&mut SystemChecker, &Flat) -> Checked<Result<Certificate, Uncertified>>,
    ) -> Result<Certificate, Uncertified> {
        self.ask(budget, question)
            .map_err(|error| Uncertified::NotFound(Reason::GaveUp(error.to_string())))?
    }
}
