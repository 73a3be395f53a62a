//! From text to syntax trees, for modules and for model configurations.

pub(crate) mod ast;
pub(crate) mod config;
mod expression;
mod lexer;
mod operators;
mod parser;
mod proof;
mod unit;

pub(crate) use parser::{parse_expression, parse_later_module, parse_module};
