//! The explanation of the schedule in use, kept until the settings or their result change.

use super::Session;
use crate::base::error::Result;
use crate::gpu::Rates;
use crate::lab::explain::Explanation;
use crate::pipeline::{Derived, Forecast, Same, Tracking};
use std::sync::Arc;

/// The plan, the result that timed it, and whether the device's rates are known.
type Subject = (Same<Forecast>, Option<Same<Tracking>>, bool);

#[derive(Default)]
pub struct Explained(Derived<Subject, Arc<Explanation>>);

impl Explained {
    pub fn follow(&mut self, session: &mut Session, rates: Option<Rates>) -> Option<Result<Arc<Explanation>>> {
        let forecast = match session.forecast()? {
            Ok(forecast) => Same(forecast),
            Err(refusal) => return Some(Err(refusal)),
        };
        let timed = session
            .final_result()
            .filter(|tracking| tracking.run.gpu.is_some())
            .cloned()
            .map(Same);
        let explain = move |(forecast, timed, _): Subject| {
            Arc::new(Explanation::of(
                &forecast,
                timed.as_ref().map(|tracking| &tracking.run.timings),
                rates,
            ))
        };
        self.0
            .follow(&mut session.live.workers, (forecast, timed, rates.is_some()), explain)
            .cloned()
            .map(Ok)
    }
}
