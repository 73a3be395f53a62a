//! From text to syntax trees, for modules and for model configurations.

pub(crate) mod ast;
pub(crate) mod config;
mod cursor;
mod expression;
mod lexer;
mod operators;
pub(crate) mod pluscal;
mod proof;
mod unit;

pub(crate) use cursor::{parse_expression, parse_later_module, parse_module};
