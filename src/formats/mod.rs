//! Other people's files, and where they come from.

pub mod fetch;
pub mod images;
pub mod mask;
pub mod ours;
pub mod winds;
