// Each target's mean and centred sum of squares, a thread to a target.

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let item = group_number(it.group, it.groups) * LANES + it.lane;
    if item >= job.columns * job.rows {
        return;
    }
    let start = start_of(item);
    let first = middle[start];
    var shift = 0.0;
    var sums = vec2f();
    // The first pass finds the mean, and the second the squares about it.
    for (var turn = 0u; turn < 2u; turn++) {
        shift = sums.x / f32(sizes.target_box * sizes.target_box);
        sums = vec2f();
        for (var y = 0u; y < sizes.target_box; y++) {
            var row = vec2f();
            for (var x = 0u; x < sizes.target_box; x++) {
                let difference = one_rounded(middle[start + y * sizes.stride + x] - first) - shift;
                row += vec2f(difference, difference * difference);
            }
            sums += row;
        }
    }
    target_moments[item] = vec2f(first + shift, sums.y);
}
