//! Plans the kernel that turns scores into one record for each target and leg.

use super::{Cover, Kernel, Planner, Scratch, Store};
use crate::gpu::{Shader, wgsl};
use crate::search::gpu::record;
use crate::search::gpu::schedule::Sizes;
use crate::search::rounding::MAX_DOUBT;
use crate::search::{MAX_SEARCH_BOX, TARGET_BOXES};

const NARROW_LANES: usize = 128;
/// One for each column of the widest surface, and a border. Every adapter has so many.
const WIDE_LANES: usize = 256;
const _: () = assert!(MAX_SEARCH_BOX - *TARGET_BOXES.start() + 2 <= WIDE_LANES);
const WIDE_SPAN: usize = 32;
const MAX_TEAMS: usize = 16;
/// Two quads to exchange.
const LANE_BYTES: usize = 32;
/// A score and an index.
const BALLOT_BYTES: usize = 8;
/// A team writes its record a word to a lane.
const MIN_TEAM: usize = 16;

impl Planner {
    pub(super) fn records(&self, [columns, rows]: [usize; 2]) -> Scratch {
        self.buffer_per_leg(Store::Records, columns * rows * record::words(self.workload.candidates))
    }

    /// `shader` holds the source of scores, and the size `quads`. A score is the sum of `terms` terms, and
    /// `lead` rows come before the first.
    pub(super) fn peaks(&self, mut shader: Shader, reads: &[Store], terms: usize, lead: usize) -> Kernel {
        let (span, is_baked) = (self.workload.spec.span(), self.schedule.sizes == Sizes::Baked);
        // A team elects each candidate, and the highest that any score could be.
        let candidates = self.workload.candidates;
        let team_ballots = candidates + 1;
        // Its barriers cost less in a small workgroup, but a wide surface needs the lanes.
        let lanes = if span < WIDE_SPAN && is_baked {
            NARROW_LANES
        } else {
            WIDE_LANES
        };

        // One more lane than columns, as a border between teams.
        let team = (span + 1).max(MIN_TEAM).max(lanes.div_ceil(MAX_TEAMS));
        let (teams, quads) = (lanes / team, (lead + span).div_ceil(4));
        let ballot_teams = if is_baked { teams } else { MAX_TEAMS };
        let teams_down = if teams.is_multiple_of(2) && teams > 2 { 2 } else { 1 };
        let block = [teams / teams_down, teams_down];

        shader
            .files
            .extend([wgsl!("match/election.wgsl"), wgsl!("match/peaks.wgsl")]);
        shader.constants.extend([
            ("LANES", lanes),
            ("BALLOTS", team_ballots * ballot_teams),
            ("CANDIDATES", candidates),
            ("RECORD_WORDS", record::words(candidates)),
        ]);
        shader.reals.push(("MAX_DOUBT", MAX_DOUBT));
        shader
            .sizes
            .extend([("team", team), ("teams_across", block[0]), ("teams_down", block[1])]);
        shader.sizes.push(("lead", lead));
        let offsets = (span * span) as f64;
        Kernel {
            cover: Cover::tiles(block),
            legs: self.workload.legs,
            workgroup_bytes: LANE_BYTES * lanes + ballot_teams * team_ballots * BALLOT_BYTES,
            iterations: (quads + 6) * (terms + 12 + 2 * team_ballots) + 2 * team_ballots.pow(2),
            operations: offsets * (3 * terms + 12) as f64,
            requested_bytes: offsets * (8 * terms + 4) as f64,
            lanes_busy: (teams * span) as f64 / lanes as f64,
            ..self.kernel("peaks", shader, reads, &[Store::Records])
        }
    }
}
