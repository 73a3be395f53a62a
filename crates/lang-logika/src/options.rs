//! The options of Logika that change what a program means. The others tune its solvers.

use certes_syntax::{Source, Span};

use crate::{Result, unsupported};

/// Logika's own default.
const LOOP_BOUND: usize = 3;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    /// Where the file asks for calls to be inlined and loops unrolled.
    pub(crate) interprocedural: Option<Span>,
    /// Whether a method that has a contract is still judged by it alone.
    pub(crate) keeps_contracts: bool,
    pub(crate) loop_bound: usize,
    /// Whether written proofs must stand without the solver's help.
    pub(crate) is_manual: bool,
}

impl Options {
    /// Reads the lines with `//@Logika:` or `setOptions`. Each applies to the whole file.
    pub(crate) fn of(source: &Source) -> Result<Self> {
        let mut options = Self { loop_bound: LOOP_BOUND, ..Self::default() };
        for span in (1..).map_while(|line| source.line_span(line)) {
            let line = source.slice(span).trim_start();
            if !line.starts_with("//@Logika:") && !line.starts_with("setOptions(") {
                continue;
            }
            let mut words = line.split([' ', '\t', '"']).filter(|word| !word.is_empty()).peekable();
            while let Some(word) = words.next() {
                let number = words.peek().and_then(|next| next.parse().ok());
                match word {
                    "--interprocedural" => options.interprocedural = Some(span),
                    "--interprocedural-contracts" => options.keeps_contracts = true,
                    "--manual" | "-m" => options.is_manual = true,
                    "--loop-bound" => options.loop_bound = number.unwrap_or(LOOP_BOUND),
                    "--z-bitwidth" if number != Some(0) => {
                        return unsupported(source, span, "`--z-bitwidth`");
                    }
                    _ => {}
                }
            }
        }
        Ok(options)
    }
}
