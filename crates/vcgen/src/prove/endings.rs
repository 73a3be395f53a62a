//! Which functions and lemmas end, by measures that are guessed.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::{Prover, Used, guessing};
use crate::conditions::ledger::{Descent, Ledger, Obstacle};
use crate::program::{Domains, Item};

/// The descents of one obstacle, each in its ledger.
type Sites<'a> = Vec<(&'a Arc<Ledger>, &'a Descent)>;

#[derive(Default)]
pub(super) struct Endings {
    /// The proofs that guessed measures fall.
    pub(super) proofs: Vec<Used>,
    /// The items with an obstacle that no guess overcomes.
    pub(super) endless: IndexSet<Item>,
    /// Where those that are recursive functions do end.
    pub(super) domains: Domains,
}

impl Prover<'_> {
    pub(super) fn find_endings(&self, ledgers: &[Arc<Ledger>]) -> Endings {
        let mut obstacles = IndexMap::<Obstacle, Sites<'_>>::new();
        for ledger in ledgers {
            for descent in &ledger.descents {
                obstacles.entry(descent.obstacle).or_default().push((ledger, descent));
            }
        }
        let mut endings = Endings::default();
        for (obstacle, sites) in &obstacles {
            if let Obstacle::ConfinedRecursion(_) = obstacle {
                continue;
            }
            if let Some((_, proofs)) = self.overcome(sites) {
                endings.proofs.extend(proofs);
                continue;
            }
            endings.endless.extend(sites.iter().filter_map(|(ledger, _)| ledger.owner));
            if let Obstacle::Recursion(component) = *obstacle
                && let Some(confined) = obstacles.get(&Obstacle::ConfinedRecursion(component))
                && let Some((guess, _)) = self.overcome(confined)
            {
                endings.domains.insert(component, guess);
            }
        }
        endings
    }

    /// The first guess that falls at every site, with the proofs of that.
    fn overcome(&self, sites: &Sites<'_>) -> Option<(usize, Vec<Used>)> {
        let guesses = sites.iter().map(|(_, descent)| descent.questions.len()).min()?;
        (0..guesses).take_while(|_| self.budget.check().is_ok()).find_map(|guess| {
            let questions = sites.iter().map(|&(ledger, descent)| {
                let question = &descent.questions[guess];
                let query =
                    question.query.clone().with_name(&format!("{}: a guessed measure falls", ledger.name()));
                ((ledger, question), guessing(query))
            });
            let answers = self.ask(questions.collect());
            let proofs =
                answers.iter().map(|((ledger, question), response)| Used::new(ledger, question, response));
            Some((guess, proofs.collect::<Option<_>>()?))
        })
    }
}
