// Scores for `peaks`, as `slide` left them.

var<private> surface: u32;
var<private> in_planes: vec2u;

fn open_target(place: vec2u) -> vec2f {
    let y = job.origin.y % 4u + place.y;
    in_planes = vec2u(place.x, y);
    surface = surface_start(place.x, y);
    let means = middle[frame_index(job.origin, place.x, y / 4u)] + target_boxes[plane_index(MEANS, place.x, y / 4u)];
    return vec2f(row_of(means, y), target_boxes[plane_index(SQUARES, place.x, y / 4u)][y % 4u]);
}

fn own_error() -> f32 {
    return target_boxes[plane_index(ERRORS, in_planes.x, in_planes.y / 4u)][in_planes.y % 4u];
}

fn scores_at(dx: u32, quad: u32) -> Scores {
    let at = plane_index(ERRORS, in_planes.x + dx, in_planes.y / 4u + quad);
    let errors = shifted(boxes[at], boxes[at + sizes.plane_width], in_planes.y);
    return Scores(scores[surface + quad * sizes.surface_width + dx], errors);
}

fn best_peak(ballot: u32, item: u32, mine: Peak) -> Peak {
    return elect(ballot, mine);
}
