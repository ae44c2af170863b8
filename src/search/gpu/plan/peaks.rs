//! Plans the kernel that turns scores into one record for each target and leg.

use super::{Cover, Kernel, Plan, Planner, Scratch};
use crate::search::gpu::record::RECORD_WORDS;
use crate::search::gpu::schedule::Sizes;
use crate::search::gpu::shader::{Shader, wgsl};

/// More than this in one workgroup leaves a GPU too few workgroups to hide its memory latency.
const WORKGROUP_BYTES: usize = 36 << 10;
const MAX_TEAMS: usize = 8;
/// Three ballots of two words.
const TEAM_BALLOT_BYTES: usize = 24;

impl Planner {
    pub(super) fn records(&self, [columns, rows]: [usize; 2]) -> Scratch {
        self.buffer_per_leg("records", "u32", columns * rows * RECORD_WORDS)
    }

    /// `shader` holds the source of scores, in which a score is the sum of `terms` terms.
    pub(super) fn peaks(&self, plan: &Plan, mut shader: Shader, reads: &[&'static str], terms: usize) -> Kernel {
        let (lanes, span) = (self.schedule.vector_length, self.workload.spec.span());
        let is_baked = self.schedule.sizes == Sizes::Baked;
        let teams = if is_baked { (lanes / span.next_multiple_of(32)).clamp(1, MAX_TEAMS) } else { 1 };
        let team = lanes / teams;
        let bytes = self.limits.workgroup_bytes.min(if is_baked { WORKGROUP_BYTES } else { 16 << 10 });
        let most_room = (bytes / teams - TEAM_BALLOT_BYTES) / 4;
        // Three rows are the least that can show a local maximum. If they do not fit, the plan is refused.
        let strip_rows = ((most_room - 1) / (span + 1)).saturating_sub(2).max(3).min(span);
        let needed_room = (strip_rows + 2) * (span + 1) + 1;
        let room = if is_baked { needed_room } else { needed_room.max(most_room) };
        let strip_advance = strip_rows.saturating_sub(2).max(1);
        let strips = 1 + (span - strip_rows).div_ceil(strip_advance);
        let turns = |runs: usize| (runs * span).div_ceil(team) * (strip_rows.div_ceil(runs) + 2);
        let runs = (1..=strip_rows).min_by_key(|&runs| turns(runs)).unwrap_or(1);

        shader.files.extend([wgsl!("common/election.wgsl"), wgsl!("peaks.wgsl")]);
        shader.constants.extend([
            ("LANES", lanes),
            ("TEAMS", teams),
            ("TEAM", team),
            ("BALLOTS", 3 * teams),
            ("STRIP_ROOM", room),
            ("RECORD_WORDS", RECORD_WORDS),
        ]);
        shader.sizes.extend([
            ("strips", strips),
            ("strip_rows", strip_rows),
            ("strip_advance", strip_advance),
            ("runs", runs),
            ("run_rows", strip_rows.div_ceil(runs)),
        ]);
        let offsets = (span * span) as f64;
        Kernel {
            cover: Cover::items_per_group(teams),
            legs: self.workload.legs,
            workgroup_bytes: teams * (4 * room + TEAM_BALLOT_BYTES),
            iterations: (strips * turns(runs) + 4) * (terms + 3) + 2 * span,
            operations: offsets * (3 * terms + 12) as f64,
            requested_bytes: offsets * (8 * terms + 4) as f64,
            lanes_busy: (teams * runs * span) as f64 / (lanes * (runs * span).div_ceil(team)) as f64,
            ..self.kernel(plan, "peaks", shader, reads, &["records"])
        }
    }
}
