//! Logika programs for Certes.
