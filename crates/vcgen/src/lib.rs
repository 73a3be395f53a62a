//! A typed program representation and its proof obligations.
