// What both forms of `score` do with their sums.

// This lane's best so far, for each leg of the dispatch.
var<private> mine: array<Peak, LEGS_AT_ONCE>;
var<private> target_inverse_norm: f32;

// Stages the target's boxes and returns its mean.
fn begin_target(item: u32, lane: u32) -> f32 {
    stage_target(item, lane);
    stage_search(item, lane);
    for (var leg = 0u; leg < LEGS_AT_ONCE; leg++) {
        mine[leg] = NO_PEAK;
    }
    let moments = target_moments[item];
    target_inverse_norm = inverse_norm(moments.x, moments.y, job.middle_level);
    return moments.x;
}

// Slots number the offsets. Unless the two loops are collapsed, each row is padded to whole turns of the lanes.
fn offset_in(slot: u32) -> vec2u {
    return in_lane_order(slot, sizes.slots_per_row);
}

fn record_score(item: u32, offset: vec2u, mean: vec2f, squares: vec2f, covariance: vec2f) {
    let index = offset.y * sizes.span + offset.x;
    for (var leg = 0u; leg < LEGS_AT_ONCE; leg++) {
        let inverse = inverse_norm(mean[leg], squares[leg], job.levels[leg]);
        let score = select(UNSCORED, covariance[leg] * inverse * target_inverse_norm, inverse > 0.0);
        surfaces[surface_number(item, job.leg + leg) * offset_count() + index] = score;
        if score > UNSCORED {
            mine[leg] = higher(Peak(score, index), mine[leg]);
        }
    }
}
