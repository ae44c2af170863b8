// Scores over the pixels that both boxes have. A lane takes four offsets of one task, one above another.

// For each of those offsets.
struct Sums {
    count: vec4f,
    own: vec4f,
    own_squares: vec4f,
    other: vec4f,
    other_squares: vec4f,
    products: vec4f,
}

fn added(a: Sums, b: Sums) -> Sums {
    return Sums(
        a.count + b.count,
        a.own + b.own,
        a.own_squares + b.own_squares,
        a.other + b.other,
        a.other_squares + b.other_squares,
        a.products + b.products,
    );
}

// Four rows of a column: their values less a level, and 1 for each that is there. Both are zero in a gap.
struct Quad {
    values: vec4f,
    weights: vec4f,
}

fn quad_of(pixels: vec4f, is_inside: vec4<bool>, level: f32) -> Quad {
    let is_valid = (pixels < vec4f(MISSING)) & is_inside;
    return Quad(select(vec4f(), pixels - level, is_valid), vec4f(is_valid));
}

fn own_quad(at: vec2u, y: u32, level: f32) -> Quad {
    return quad_of(four_of_middle(at + vec2u(0u, y)), y + QUAD_ROWS < vec4u(sizes.target_box), level);
}

fn other_quad(at: vec2u, y: u32, level: f32) -> Quad {
    return quad_of(four_of_frame(at + vec2u(0u, y)), vec4<bool>(true), level);
}

// One pixel of the target, against the four that the offsets bring it to.
fn with_pixel(sums: Sums, own: f32, own_weight: f32, other: vec4f, other_weights: vec4f) -> Sums {
    let shared_other = own_weight * other;
    return Sums(
        sums.count + own_weight * other_weights,
        sums.own + own * other_weights,
        sums.own_squares + (own * own) * other_weights,
        sums.other + shared_other,
        sums.other_squares + shared_other * other,
        sums.products + own * other,
    );
}

// About one level for each box. Each column is summed apart, which keeps the rounding small.
fn quick_sums(own: vec2u, other: vec2u, levels: vec2f) -> Sums {
    var totals = Sums();
    for (var x = 0u; x < sizes.target_box; x++) {
        var sums = Sums();
        var upper = other_quad(other + vec2u(x, 0u), 0u, levels.y);
        for (var y = 0u; y < sizes.target_box; y += 4u) {
            let pixels = own_quad(own + vec2u(x, 0u), y, levels.x);
            let lower = other_quad(other + vec2u(x, 0u), y + 4u, levels.y);
            let values = pixels.values;
            let weights = pixels.weights;
            sums = with_pixel(sums, values.x, weights.x, upper.values, upper.weights);
            sums = with_pixel(sums, values.y, weights.y, shifted(upper.values, lower.values, 1u), shifted(upper.weights, lower.weights, 1u));
            sums = with_pixel(sums, values.z, weights.z, shifted(upper.values, lower.values, 2u), shifted(upper.weights, lower.weights, 2u));
            sums = with_pixel(sums, values.w, weights.w, shifted(upper.values, lower.values, 3u), shifted(upper.weights, lower.weights, 3u));
            upper = lower;
        }
        totals = added(totals, sums);
    }
    return totals;
}

// About each offset's own means.
fn careful_sums(own: vec2u, other: vec2u, own_means: vec4f, other_means: vec4f) -> Sums {
    var totals = Sums();
    for (var x = 0u; x < sizes.target_box; x++) {
        var sums = Sums();
        for (var y = 0u; y < sizes.target_box; y++) {
            let pixel = four_of_middle(own + vec2u(x, y)).x;
            let pixels = four_of_frame(other + vec2u(x, y));
            let is_valid = (pixels < vec4f(MISSING)) & vec4<bool>(pixel < MISSING);
            let a = select(vec4f(), pixel - own_means, is_valid);
            let b = select(vec4f(), pixels - other_means, is_valid);
            sums = added(sums, Sums(vec4f(is_valid), a, a * a, b, b * b, a * b));
        }
        totals = added(totals, sums);
    }
    return totals;
}

fn centred(sum: vec4f, squares: vec4f, count: vec4f) -> vec4f {
    return squares - sum * (sum / count);
}

// One over the root of a centred sum of squares, or zero if the pixels are flat.
fn inverse_norms(squares: vec4f, means: vec4f, frame_level: f32, count: vec4f) -> vec4f {
    let floor = FLAT_SHARE * max(abs(means + frame_level), vec4f(abs(frame_level)));
    let has_texture = squares > count * floor * floor;
    return select(vec4f(), inverseSqrt(select(vec4f(1.0), squares, has_texture)), has_texture);
}

fn scores_at(task: Task, offset: vec2u, is_wanted: vec4<bool>) -> vec4f {
    let own = job.origin + task.own;
    let other = job.origin + task.searched + offset;
    var sums = quick_sums(own, other, task.levels);
    let is_scored = is_wanted & (sums.count >= vec4f(job.least_valid));
    let count = max(sums.count, vec4f(1.0));
    let own_means = task.levels.x + sums.own / count;
    let other_means = task.levels.y + sums.other / count;

    let is_own_lost = centred(sums.own, sums.own_squares, count) * job.max_cancellation < sums.own_squares;
    let is_other_lost = centred(sums.other, sums.other_squares, count) * job.max_cancellation < sums.other_squares;
    if any(is_scored & (is_own_lost | is_other_lost)) {
        sums = careful_sums(own, other, own_means, other_means);
    }
    let own_norms = inverse_norms(centred(sums.own, sums.own_squares, count), own_means, job.frame_levels.x, count);
    let other_norms = inverse_norms(centred(sums.other, sums.other_squares, count), other_means, job.frame_levels.y, count);
    let scores = (sums.products - sums.own * (sums.other / count)) * own_norms * other_norms;
    return select(vec4f(UNSCORED), scores, is_scored & (min(own_norms, other_norms) > vec4f()));
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let group = group_number(it.group, it.groups);
    let item = group / sizes.groups_per_task;
    let slot = group % sizes.groups_per_task * LANES + it.lane;
    let offset = vec2u(slot % sizes.span, slot / sizes.span * 4u);
    if item >= job.count || offset.y >= sizes.span {
        return;
    }
    let task = tasks[item];
    let rows = offset.y + QUAD_ROWS;
    let is_column_wanted = offset.x >= task.first.x && offset.x < task.end.x;
    let is_wanted = (rows >= vec4u(task.first.y)) & (rows < vec4u(task.end.y)) & vec4<bool>(is_column_wanted);
    var scores = vec4f(UNSCORED);
    if any(is_wanted) {
        scores = scores_at(task, offset, is_wanted);
    }
    for (var row = 0u; row < min(4u, sizes.span - offset.y); row++) {
        surfaces[(item * sizes.span + offset.y + row) * sizes.span + offset.x] = row_of(scores, row);
    }
}
