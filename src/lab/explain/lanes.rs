//! Which lane takes each offset of one target.

use crate::search::gpu::plan::{Method, Plan};
use crate::search::gpu::schedule::{LaneOrder, Mapping};

/// From an offset's column and row.
type Numbering = Box<dyn Fn(usize, usize) -> usize>;

pub struct Lanes {
    pub span: usize,
    /// For each offset in row order.
    pub numbers: Vec<usize>,
    /// What the numbers count.
    pub unit: &'static str,
    pub about: String,
}

impl Lanes {
    /// `None` for the user's own kernel, which may deal them in any way.
    pub fn of(plan: &Plan) -> Option<Self> {
        let (schedule, span, lanes) = (plan.schedule, plan.workload.spec.span(), plan.vector_length());
        let slot = move |dx: usize, dy: usize, turn: usize| {
            let row = if schedule.collapse {
                span
            } else {
                span.next_multiple_of(turn)
            };
            if schedule.lane_order == LaneOrder::Rows {
                dy * row + dx
            } else {
                dx * row + dy
            }
        };
        let in_tiles =
            |[wide, tall]: [usize; 2]| move |dx: usize, dy: usize| dy / tall * span.div_ceil(wide) + dx / wide;
        let (unit, about, number): (_, String, Numbering) = match (schedule.mapping, plan.method) {
            (Mapping::User, _) => return None,
            (_, Method::Sliding) => (
                "Lane of the run",
                "A lane takes one dx and four dy, for a run of targets.".into(),
                Box::new(in_tiles([1, 4])),
            ),
            (_, Method::Spectra { length, tile_rows }) => (
                "Team of the target",
                format!(
                    "A team of {} lanes, one for each frequency, takes every dx of {tile_rows} dy.",
                    length / 2
                ),
                Box::new(in_tiles([span, tile_rows])),
            ),
            (
                _,
                Method::Cells {
                    tile: tile @ [wide, tall],
                    ..
                },
            ) => (
                "Lane of the piece",
                format!("A lane keeps {wide} x {tall} offsets of a piece in registers. Spare lanes take other pieces."),
                Box::new(in_tiles(tile)),
            ),
            (Mapping::Threads, _) => (
                "Turn",
                "One thread takes every offset in turn.".into(),
                Box::new(move |dx, dy| slot(dx, dy, 1)),
            ),
            (Mapping::Workers, _) => (
                "Worker",
                format!("A worker's {lanes} lanes share the pixels of each of its offsets."),
                Box::new(move |dx, dy| slot(dx, dy, schedule.workers) % schedule.workers),
            ),
            _ => (
                "Lane",
                format!("{lanes} lanes take an offset each, turn by turn."),
                Box::new(move |dx, dy| slot(dx, dy, lanes) % lanes),
            ),
        };
        let scoring = plan
            .kernels
            .iter()
            .max_by(|a, b| a.operations.total_cmp(&b.operations))?;
        let about = format!("{about} {:.0} % of the lanes are busy.", 100.0 * scoring.lanes_busy);
        Some(Self {
            span,
            numbers: (0..span * span).map(|n| number(n % span, n / span)).collect(),
            unit,
            about,
        })
    }
}
