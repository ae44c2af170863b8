// The mean and centred sum of squares of a row as long as a box, from every pixel on.

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let at = tile_corner(it, vec2u(LANES, 1u)) + vec2u(it.lane, 0u);
    if at.x >= job.columns || 4u * at.y >= job.rows {
        return;
    }
    let start = frame_index(job.origin, at.x, at.y);
    let first = frame[start];
    var sum = vec4f();
    var squares = vec4f();
    for (var x = 1u; x < sizes.target_box; x++) {
        let difference = frame[start + x] - first;
        sum += difference;
        squares = fma(difference, difference, squares);
    }
    let mean = sum / f32(sizes.target_box);
    rows[plane_index(MEANS, at.x, at.y)] = mean;
    rows[plane_index(SQUARES, at.x, at.y)] = squares - mean * sum;
}
