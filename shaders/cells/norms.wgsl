// The inverse norm of the candidate box at every pixel, merged from the windows under its pieces.

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let item = group_number(it.group, it.groups) * LANES + it.lane;
    if item >= job.columns * job.rows {
        return;
    }
    let at = plane_index(0u, item % job.columns, item / job.columns);
    let first_mean = window_means[at];
    var sums = vec2f();
    for (var n = 0u; n < piece_count(); n++) {
        let piece = nth_piece(n);
        let under = at + plane_offset(piece);
        sums = merge(sums, piece, vec2f(window_means[under], window_squares[under]), first_mean);
    }
    let whole = merged(sums);
    inverse_norms[at] = inverse_norm(first_mean + whole.x, whole.y, job.levels.x);
}
