// Scores for `peaks`, as `slide` left them.

var<private> surface: u32;

fn open_target(place: vec2u) -> vec2f {
    let y = job.origin.y % 4u + place.y;
    surface = surface_start(place.x, y);
    let means = middle[frame_index(job.origin, place.x, y / 4u)] + target_boxes[plane_index(MEANS, place.x, y / 4u)];
    return vec2f(row_of(means, y), target_boxes[plane_index(SQUARES, place.x, y / 4u)][y % 4u]);
}

// Both boxes were centred on pixels of their own, which leaves no error worth bounding.
fn own_error() -> f32 {
    return 0.0;
}

fn scores_at(dx: u32, quad: u32) -> Scores {
    return Scores(scores[surface + quad * sizes.surface_width + dx], vec4f());
}

fn best_peak(ballot: u32, item: u32, mine: Peak) -> Peak {
    return elect(ballot, mine);
}
