//! Other people's files, and where they come from.

pub mod document;
pub mod fetch;
mod igra;
pub mod images;
pub mod mask;
pub mod models;
pub mod ours;
mod row_times;
pub mod winds;
