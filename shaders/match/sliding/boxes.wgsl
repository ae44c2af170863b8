// The moments of the box at every pixel, merged from its rows by the differences of their means.

struct Rows {
    pixels: vec4f,
    means: vec4f,
    squares: vec4f,
}

fn rows_at(x: u32, quad: u32) -> Rows {
    return Rows(frame[frame_index(job.origin, x, quad)], rows[plane_index(MEANS, x, quad)], rows[plane_index(SQUARES, x, quad)]);
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let at = tile_corner(it, vec2u(LANES, 1u)) + vec2u(it.lane, 0u);
    if at.x >= job.columns || 4u * at.y >= job.rows {
        return;
    }
    let first = rows_at(at.x, at.y);
    var here = first;
    var sum = vec4f();
    var between = vec4f();
    var within = vec4f();
    for (var y = 0u; y < sizes.target_box; y += 4u) {
        let next = rows_at(at.x, at.y + y / 4u + 1u);
        for (var n = 0u; n < 4u; n++) {
            if y + n < sizes.target_box {
                let difference = rounded(shifted(here.pixels, next.pixels, n) - first.pixels) + (shifted(here.means, next.means, n) - first.means);
                sum += difference;
                between = fma(difference, difference, between);
                within += shifted(here.squares, next.squares, n);
            }
        }
        here = next;
    }
    let shift = sum / f32(sizes.target_box);
    let means = first.means + shift;
    let squares = within + f32(sizes.target_box) * (between - shift * sum);
    boxes[plane_index(MEANS, at.x, at.y)] = means;
    boxes[plane_index(SQUARES, at.x, at.y)] = squares;
    let level = select(job.levels.x, job.middle_level, IS_MIDDLE);
    let inverses = inverse_norms_of(first.pixels + means, squares, level);
    boxes[plane_index(INVERSE_NORMS, at.x, at.y)] = inverses;
    boxes[plane_index(ERRORS, at.x, at.y)] = abs(first.pixels + means) * inverses * shifting_error();
}
