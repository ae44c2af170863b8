//! Which knobs do nothing to a plan, and which plans are one and the same.

use super::{Method, Plan};
use crate::search::gpu::schedule::Schedule;

impl Plan {
    /// Why a knob has no effect on this search, whatever its value, if it has none.
    pub fn why_idle(&self, knob: &str) -> Option<&'static str> {
        self.schedule.why_idle(knob).or(match (knob, self.method) {
            ("tile_rows" | "regroup", Method::Sliding) => Some("a step of 1 uses running sums"),
            ("regroup", Method::Spectra { .. }) => Some("these boxes are correlated by transforms"),
            ("regroup", Method::Cells { can_regroup: false, .. }) => {
                Some("it does not pay, or does not fit, at this step, cell, reach and vector length")
            }
            ("legs", _) if self.workload.legs == 1 => Some("a pair of frames has one leg"),
            _ => None,
        })
    }

    /// Whether the two would give the device the very same work.
    pub fn does_same_work_as(&self, other: &Self) -> bool {
        let on_host = |schedule: &Schedule| (schedule.residency, schedule.has_host_peaks());
        self.workload.is_same_work_as(&other.workload)
            && self.slice == other.slice
            && on_host(&self.schedule) == on_host(&other.schedule)
            && self.kernels == other.kernels
    }
}
