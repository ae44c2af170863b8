// Scores for `peaks`, from a stored surface whose best peak is already known.

var<private> surface_start: u32;
var<private> own_moments: vec2f;

fn open_target(place: vec2u) -> vec2f {
    let item = place.y * job.columns + place.x;
    surface_start = surface_number(item, job.leg) * offset_count();
    own_moments = target_moments[item];
    return own_moments;
}

// Both boxes were centred on their own means, which leaves only the rounding of their pixels. The candidates'
// moments are gone, so a match is taken to be like its target.
fn own_error() -> f32 {
    return 2.0 * abs(own_moments.x) * inverse_norm(own_moments.x, own_moments.y, job.middle_level) * shifting_error();
}

fn scores_at(dx: u32, quad: u32) -> Scores {
    let at = surface_start + min(4u * quad + QUAD_ROWS, vec4u(sizes.span - 1u)) * sizes.span + dx;
    return Scores(vec4f(surfaces[at.x], surfaces[at.y], surfaces[at.z], surfaces[at.w]), vec4f());
}

fn best_peak(ballot: u32, item: u32, mine: Peak) -> Peak {
    let best = bests[surface_number(item, job.leg)];
    // A target that was not searched has no surface, and whatever was found in its place means nothing.
    if best.index >= offset_count() {
        return NO_PEAK;
    }
    return Peak(best.score, best.index / sizes.span * 256u + best.index % sizes.span);
}
