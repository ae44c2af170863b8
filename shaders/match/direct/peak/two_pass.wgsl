// The forum's answer, a workgroup to a surface: one kernel takes the maximum, and a second (LOCATING) finds
// where it is. The second compares stored scores, since a recomputed one may differ in its last bit.

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let wanted = group_number(it.group, it.groups);
    let number = min(wanted, job.columns * job.rows * sizes.legs - 1u);
    let maximum = bests[number].score;
    var mine = NO_PEAK;
    for (var index = it.lane; index < offset_count(); index += LANES) {
        let score = surfaces[number * offset_count() + index];
        if !LOCATING {
            mine.score = max(mine.score, score);
        } else if score == maximum && score > UNSCORED {
            mine = higher(mine, Peak(score, index));
        }
    }
    let best = best_of_team(it.lane, mine);
    if wanted == number && it.lane == 0u {
        bests[number] = best;
    }
}
