// The inverse norm of the candidate box at every pixel, merged from the windows under its pieces by the
// differences of their means.

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let in_tile = vec2u(it.lane % TILE_WIDTH, it.lane / TILE_WIDTH * 4u);
    let at = tile_corner(it, vec2u(TILE_WIDTH, LANES / TILE_WIDTH * 4u)) + in_tile;
    if at.x >= job.columns || at.y >= job.rows {
        return;
    }
    let first_means = window_means[plane_index(0u, at)];
    var sum = vec4f();
    var squares = window_squares[plane_index(0u, at)];
    for (var n = 1u; n < piece_count(); n++) {
        let piece = nth_piece(n);
        let index = plane_index(piece.shape, at + piece.corner);
        let within = from_row(piece.corner.y, window_squares[index], window_squares[index + sizes.plane_width]);
        let difference = rounded(means_at(piece.shape, at + piece.corner, 0u) - first_means);
        sum += piece.area * difference;
        squares += within + piece.area * difference * difference;
    }
    let shift = sum / f32(sizes.target_box * sizes.target_box);
    let means = first_means + shift;
    squares -= shift * sum;
    inverse_norms[plane_index(0u, at)] = inverse_norms_of(means, squares, job.levels.x);
}
