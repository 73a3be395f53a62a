//! The public face of an [`Engine`](crate::engine::Engine).

/// Implements `Oracle` and the checking methods for a public wrapper around an `engine` field.
macro_rules! checker_api {
    ($checker:ty, [$($generics:tt)*], $atom:ty, $run:ty, $error:ty) => {
        impl<$($generics)*> $checker {
            /// Checks one property.
            pub fn check(&mut self, property: &Property<$atom>, budget: &Budget) -> Result<Verdict<$run>, CheckError<$run, $error>> {
                let mut verdicts = self.check_all(std::slice::from_ref(property), budget)?;
                Ok(verdicts.remove(0))
            }

            /// Checks several properties with one exploration, which is kept for later CTL and MTL
            /// questions. Given none, it only counts the states.
            pub fn check_all(
                &mut self,
                properties: &[Property<$atom>],
                budget: &Budget,
            ) -> Result<Vec<Verdict<$run>>, CheckError<$run, $error>> {
                self.engine.check_all(properties, budget)
            }

            /// Finds the strongest bound that holds on all fair runs. To watch the rounds, hand this
            /// checker to a [`Weakener`](certes_lasso::Weakener). Every bound holds where there is no such run, so
            /// ask for the [`vacuity`](certes_lasso::Oracle::vacuity) of what is found.
            pub fn weaken(
                &mut self,
                context: &Context<$atom>,
                budget: &Budget,
            ) -> Result<certes_lasso::Weakening<$atom, $run>, CheckError<$run, $error>> {
                Ok(certes_lasso::Weakener::new(context).run(self, budget)?)
            }

            /// The least or the greatest number of steps from a state that satisfies `from` to one that
            /// satisfies `to`.
            pub fn delay(
                &mut self,
                extremum: crate::Extremum,
                from: &crate::Ctl<$atom>,
                to: &crate::Ctl<$atom>,
                budget: &Budget,
            ) -> Result<crate::Delay, CheckError<$run, $error>> {
                self.engine.delay(extremum, from, to, budget)
            }

            /// What the latest exploration found.
            pub fn stats(&self) -> Stats {
                self.engine.stats()
            }
        }

        impl<$($generics)*> certes_lasso::Oracle<$atom> for $checker {
            type Witness = $run;
            type Error = CheckError<$run, $error>;

            fn check(&mut self, formula: &Formula<$atom>, budget: &Budget) -> Result<Answer<$atom, $run>, Self::Error> {
                self.engine.answer(formula, None, budget)
            }

            fn check_hole(
                &mut self,
                context: &Context<$atom>,
                interval: certes_mtl_core::Interval,
                budget: &Budget,
            ) -> Result<Answer<$atom, $run>, Self::Error> {
                self.engine.answer(&context.fill(interval), Some(context.hole().index()), budget)
            }

            fn vacuity(&mut self, formula: &Formula<$atom>, budget: &Budget) -> Result<Option<Vacuity>, Self::Error> {
                self.engine.mtl_vacuity(formula, budget)
            }

            fn has_finite_bound(&mut self, context: &Context<$atom>, budget: &Budget) -> Result<Option<bool>, Self::Error> {
                if context.direction() == certes_mtl_core::Direction::Contract {
                    return Ok(None);
                }
                self.engine.has_finite_bound(context, budget)
            }
        }
    };
}

pub(crate) use checker_api;
