//! Labels, claims, provenance, profiles and gates.
