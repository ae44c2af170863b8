//! Each loop of the search, and what a plan deals it to.

use crate::search::gpu::plan::{Method, Plan};
use crate::search::gpu::schedule::{LaneOrder, Legs, Mapping, PeakSearch};

pub fn loops(plan: &Plan) -> Vec<(String, String)> {
    let (schedule, spec, [columns, rows]) = (plan.schedule, plan.workload.spec, plan.all_targets());
    let (lanes, span, side) = (plan.vector_length(), spec.span(), spec.target_box);
    let order = if schedule.lane_order == LaneOrder::Rows {
        "along rows"
    } else {
        "down columns"
    };
    let dealt = |to: usize, who: &str| match schedule.collapse {
        true => format!("collapsed over {to} {who}: {} turns each", spec.offsets().div_ceil(to)),
        false => format!(
            "a row at a time over {to} {who}: {} turns each",
            span * span.div_ceil(to)
        ),
    };
    let twice = "sequential, twice: the mean, then the variance and covariance".to_owned();
    let [targets, offsets, pixels] = match (schedule.mapping, plan.method) {
        (_, Method::Sliding) => [
            format!("in runs {side} long, which share running sums"),
            format!("dx and quads of dy over {lanes} lanes"),
            "two columns for each target, shared by the rows of its run".into(),
        ],
        (_, Method::Spectra { length, tile_rows }) => [
            format!("each row is transformed, {length} px long; a column of targets shares the searched rows' spectra"),
            format!(
                "dx as {} frequencies over {lanes} lanes; {tile_rows} dy in registers in each lane",
                length / 2
            ),
            "along a row by the transform; down the box sequential, once".into(),
        ],
        (
            _,
            Method::Cells {
                cells, is_regrouped, ..
            },
        ) => [
            match cells.across {
                1 => "each is one piece, and nothing is shared".into(),
                across => format!(
                    "cut into {across} x {across} cells of {} px, with {} px left over; each piece is correlated once for all targets that hold it",
                    cells.side, cells.rest
                ),
            },
            match is_regrouped {
                true => format!(
                    "over {lanes} lanes: four dx to a lane, which share 9 multiplications in place of 16; dy in a tile of registers"
                ),
                false => format!("dx over {lanes} lanes; dy in a tile of registers in each lane"),
            },
            "sequential, once; window statistics are computed once for each pixel, not for each offset".into(),
        ],
        (Mapping::User, _) => [
            format!("a workgroup of {lanes} lanes each"),
            "as your kernel has it".into(),
            "as your kernel has it; its costs are modelled as the template's".into(),
        ],
        (Mapping::Threads, _) => [
            format!("a thread each, {order}, {lanes} to a workgroup"),
            "sequential".into(),
            twice,
        ],
        (Mapping::Workers, _) => [
            "a workgroup each".into(),
            dealt(schedule.workers, "workers"),
            format!(
                "{order} over {lanes} lanes, {:.1} each, with two sums across lanes for every offset",
                spec.area() as f64 / lanes as f64
            ),
        ],
        _ => [
            "a workgroup each".into(),
            format!("{order}, {}", dealt(lanes, "lanes")),
            twice,
        ],
    };
    let peak = match schedule.peak {
        _ if plan.method == Method::Sliding => "a team of lanes walks each stored surface",
        _ if plan.method != Method::Direct => "where the scores are formed, so no surface is stored",
        PeakSearch::OnePass => "a tree of (score, index) pairs in the kernel that scores",
        PeakSearch::TwoPass => "a kernel for the maximum, then one for its place",
        PeakSearch::Atomic => "an atomic maximum of the score's bits, a barrier, then an atomic minimum of the index",
        PeakSearch::Serial => "one thread walks each stored surface",
        PeakSearch::Host => "on the host, from whole surfaces",
    };
    let is_fused = schedule.legs == Legs::Fused && plan.method == Method::Direct;
    vec![
        (
            if plan.workload.legs == 1 {
                "1 leg".into()
            } else {
                format!("{} legs", plan.workload.legs)
            },
            if is_fused { "in one loop" } else { "a dispatch each" }.into(),
        ),
        (format!("{columns} x {rows} targets"), targets),
        (format!("{span} x {span} offsets"), offsets),
        (format!("{side} x {side} pixels"), pixels),
        ("peak".into(), peak.into()),
    ]
}
