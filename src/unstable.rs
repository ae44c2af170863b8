//! What this package's own binary, tests and benchmarks need. It is not part of the API, and may change freely.
#![allow(missing_docs)]

pub use crate::cli::main;
