//! Plans the kernel that turns scores into one record for each target and leg.

use super::{Cover, Kernel, Plan, Planner, Scratch};
use crate::search::gpu::record::RECORD_WORDS;
use crate::search::gpu::schedule::Sizes;
use crate::search::gpu::shader::{Shader, wgsl};

const NARROW_LANES: usize = 128;
const MAX_TEAMS: usize = 16;
/// Two quads to exchange.
const LANE_BYTES: usize = 32;
/// Three ballots of two words.
const TEAM_BALLOT_BYTES: usize = 24;
/// A team writes its record a word to a lane.
const MIN_TEAM: usize = 16;

impl Planner {
    pub(super) fn records(&self, [columns, rows]: [usize; 2]) -> Scratch {
        self.buffer_per_leg("records", "u32", columns * rows * RECORD_WORDS)
    }

    /// `shader` holds the source of scores, and the size `quads`. A score is the sum of `terms` terms, and
    /// `lead` rows come before the first.
    pub(super) fn peaks(
        &self,
        plan: &Plan,
        mut shader: Shader,
        reads: &[&'static str],
        terms: usize,
        lead: usize,
    ) -> Kernel {
        let (span, is_baked) = (self.workload.spec.span(), self.schedule.sizes == Sizes::Baked);
        // Its barriers cost less in a small workgroup, but a wide surface needs the lanes.
        let most_lanes = if span < 32 && is_baked { NARROW_LANES } else { usize::MAX };
        let room = self.limits.workgroup_bytes.saturating_sub(MAX_TEAMS * TEAM_BALLOT_BYTES) / LANE_BYTES;
        let lanes = self.schedule.vector_length.min(most_lanes).min(room.max(MIN_TEAM));

        // One more lane than columns, as a border between teams.
        let team = (span + 1).max(MIN_TEAM).max(lanes.div_ceil(MAX_TEAMS)).min(lanes);
        let (teams, quads) = (lanes / team, (lead + span).div_ceil(4));
        let passes = if span < team { 1 } else { span.div_ceil(team - 2) };
        let ballot_teams = if is_baked { teams } else { MAX_TEAMS };
        let teams_down = if teams.is_multiple_of(2) && teams > 2 { 2 } else { 1 };
        let block = [teams / teams_down, teams_down];

        shader.files.extend([wgsl!("common/election.wgsl"), wgsl!("match/peaks.wgsl")]);
        shader.constants.extend([("LANES", lanes), ("BALLOTS", 3 * ballot_teams), ("RECORD_WORDS", RECORD_WORDS)]);
        shader.sizes.extend([("team", team), ("teams_across", block[0]), ("teams_down", block[1])]);
        shader.sizes.extend([("passes", passes), ("lead", lead)]);
        let offsets = (span * span) as f64;
        Kernel {
            cover: Cover::tiles(block),
            legs: self.workload.legs,
            workgroup_bytes: LANE_BYTES * lanes + ballot_teams * TEAM_BALLOT_BYTES,
            iterations: (passes * (quads + 2) + 4) * (terms + 12),
            operations: offsets * (3 * terms + 12) as f64,
            requested_bytes: offsets * (8 * terms + 4) as f64,
            lanes_busy: (teams * span) as f64 / (lanes * passes) as f64,
            ..self.kernel(plan, "peaks", shader, reads, &["records"])
        }
    }
}
