// Scores for `peaks`, from a stored surface whose best peak is already known.

var<private> surface_start: u32;

fn open_target(place: vec2u) -> vec2f {
    let item = place.y * job.columns + place.x;
    surface_start = surface_number(item, job.leg) * offset_count();
    return target_moments[item];
}

// Both boxes were centred on their own means, which leaves no error worth bounding.
fn own_error() -> f32 {
    return 0.0;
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
