//! The explanation of the schedule in use, kept until the settings or their result change.

use super::Session;
use crate::base::error::Result;
use crate::gpu::Rates;
use crate::lab::explain::Explanation;
use crate::pipeline::{Derived, Forecast, Same, Tracking};
use std::sync::Arc;

/// The plan, the result that timed it, whether the device's rates are known, and any better times of its kernels.
type Subject = (Same<Forecast>, Option<Same<Tracking>>, bool, Vec<(String, f64)>);

#[derive(Default)]
pub struct Explained(Derived<Subject, Arc<Explanation>>);

impl Explained {
    /// `warm_ms` are times by kernel, which take the place of the result's own.
    pub fn follow(
        &mut self,
        session: &mut Session,
        rates: Option<Rates>,
        warm_ms: &[(String, f64)],
    ) -> Option<Result<Arc<Explanation>>> {
        let forecast = match session.forecast()? {
            Ok(forecast) => Same(forecast),
            Err(refusal) => return Some(Err(refusal)),
        };
        let timed = session
            .final_result()
            .filter(|tracking| tracking.run.gpu.is_some())
            .cloned()
            .map(Same);
        let explain = move |(forecast, timed, _, warm_ms): Subject| {
            let mut timings = timed.map(|tracking| tracking.run.timings.clone());
            for kernel in timings.iter_mut().flat_map(|timings| &mut timings.kernels) {
                let warm = warm_ms.iter().find(|(name, _)| *name == kernel.name);
                kernel.ms = warm.map_or(kernel.ms, |(_, ms)| *ms);
            }
            Arc::new(Explanation::of(&forecast, timings.as_ref(), rates))
        };
        self.0
            .follow(
                &mut session.live.workers,
                (forecast, timed, rates.is_some(), warm_ms.to_vec()),
                explain,
            )
            .cloned()
            .map(Ok)
    }
}
