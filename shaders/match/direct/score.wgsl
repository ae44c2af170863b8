// The forum's loop nest: a team of lanes takes a target, each lane takes offsets, and each offset makes two
// passes over the box. A team of one is a thread per target.

fn score_offset(item: u32, offset: vec2u, target_mean: f32) {
    let first = search_pixels(offset);
    var sum = Legs();
    for (var y = 0u; y < sizes.target_box; y++) {
        for (var x = 0u; x < sizes.target_box; x++) {
            sum += search_pixels(offset + vec2u(x, y)) - first;
        }
    }
    let mean = first + sum / f32(sizes.target_box * sizes.target_box);

    var squares = Legs();
    var covariance = Legs();
    for (var y = 0u; y < sizes.target_box; y++) {
        // Summing a row apart keeps a large box's rounding small.
        var row_squares = Legs();
        var row_covariance = Legs();
        for (var x = 0u; x < sizes.target_box; x++) {
            let difference = search_pixels(offset + vec2u(x, y)) - mean;
            row_squares += difference * difference;
            row_covariance += difference * (target_pixel(vec2u(x, y)) - target_mean);
        }
        squares += row_squares;
        covariance += row_covariance;
    }
    record_score(item, offset, vec2f(mean), vec2f(squares), vec2f(covariance));
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let wanted = (group_number(it.group, it.groups) * LANES + it.lane) / TEAM;
    let nth = min(wanted, job.columns * job.rows - 1u);
    // When lanes are targets, it is the targets that go down columns.
    let item = select(nth, nth % job.rows * job.columns + nth / job.rows, DOWN_COLUMNS && TEAM == 1u);
    let target_mean = begin_target(item, it.lane);
    if wanted == nth && target_inverse_norm > 0.0 {
        for (var slot = job.first_slot + it.lane % TEAM; slot < job.end_slot; slot += TEAM) {
            let offset = offset_in(slot);
            if all(offset < vec2u(sizes.span)) {
                score_offset(item, offset, target_mean);
            }
        }
    }
    finish_target(item, it.lane, wanted == nth);
}
