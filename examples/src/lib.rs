//! The programs are in `src/bin`. This library only runs the Rust examples of the README and the manual.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/assurance.md")]
struct Assurance;

#[cfg(doctest)]
#[doc = include_str!("../../docs/front-ends.md")]
struct FrontEnds;

#[cfg(doctest)]
#[doc = include_str!("../../docs/oracles.md")]
struct Oracles;

#[cfg(doctest)]
#[doc = include_str!("../../docs/controllers.md")]
struct Controllers;

#[cfg(doctest)]
#[doc = include_str!("../../docs/expectation.md")]
struct Expectation;

#[cfg(doctest)]
#[doc = include_str!("../../docs/solvers.md")]
struct Solvers;

#[cfg(doctest)]
#[doc = include_str!("../../docs/vcgen.md")]
struct Vcgen;

#[cfg(doctest)]
#[doc = include_str!("../../docs/driver.md")]
struct Driver;

#[cfg(doctest)]
#[doc = include_str!("../../docs/consistency.md")]
struct Consistency;

#[cfg(doctest)]
#[doc = include_str!("../../docs/invariants.md")]
struct Invariants;
