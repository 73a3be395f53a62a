//! Sorted terms, and any SMT-LIB solver over a process pipe.
