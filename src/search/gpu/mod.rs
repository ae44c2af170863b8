//! The search on a GPU. A [`Schedule`] and the adapter's limits give a [`Plan`], which is recorded slice by slice.

pub mod audit;
pub mod plan;
mod record;
pub mod requests;
mod run;
pub mod schedule;
mod self_check;
mod slices;
pub mod user;

pub use plan::{Plan, Workload};
pub use run::{Searcher, run, run_plan};
pub use schedule::Schedule;
pub use self_check::{SELF_CHECK, TRANSFORMS_CHECK};
pub use user::UserKernel;
