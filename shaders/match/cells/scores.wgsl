// Scores for `peaks`, added up from a target's pieces.
//
// Each piece was centred on its own mean. Moving it to the target's mean adds its lift (area times the
// difference of the means) times the searched frame's mean under it. What rounding has left of a piece's own sum
// is taken from its lift, since beside a sharp edge that would outweigh a faint candidate.

var<private> lifts: array<f32, MAX_PIECES>;
var<private> in_lattice: u32;
var<private> in_plane: vec2u;
var<private> target_inverse_norm: f32;
var<private> target_mean: f32;

// Returns the target's mean and centred sum of squares.
fn open_target(place: vec2u) -> vec2f {
    in_lattice = lattice_index(0u, place.x, place.y);
    in_plane = place * sizes.step + vec2u(0u, select(job.origin.y % 4u, 0u, ALIGNED));
    let first_mean = piece_moments[in_lattice].x;
    var sums = vec2f();
    for (var n = 0u; n < piece_count(); n++) {
        let piece = nth_piece(n);
        let moments = piece_moments[in_lattice + lattice_offset(piece)];
        lifts[n] = one_rounded(moments.x - first_mean);
        sums += vec2f(piece.area * lifts[n], moments.y + piece.area * lifts[n] * lifts[n]);
    }
    let shift = sums.x / f32(sizes.target_box * sizes.target_box);
    let squares = sums.y - shift * sums.x;
    for (var n = 0u; n < piece_count(); n++) {
        let piece = nth_piece(n);
        lifts[n] = piece.area * (lifts[n] - shift) - piece_moments[in_lattice + lattice_offset(piece)].z;
    }
    target_mean = first_mean + shift;
    target_inverse_norm = inverse_norm(target_mean, squares, job.middle_level);
    return vec2f(target_mean, squares);
}

// Rounding error grows with the number of standard deviations between a box and the frame's level.
fn error_scale() -> f32 {
    return f32(sizes.error_scale_billionths) * 1e-9;
}

fn own_error() -> f32 {
    return abs(target_mean) * target_inverse_norm * error_scale() / 4.0;
}

fn scores_at(dx: u32, quad: u32) -> Scores {
    let at = in_plane + vec2u(dx, 0u);
    let product = product_index(in_lattice, dx, quad);
    let first_means = means_at(0u, at, quad);
    var covariance = fma(vec4f(lifts[0]), first_means, products[product]);
    for (var n = 1u; n < piece_count(); n++) {
        let piece = nth_piece(n);
        let own = products[product + lattice_offset(piece) * sizes.quads * sizes.product_width];
        covariance += fma(vec4f(lifts[n]), means_at(piece.shape, at + piece.corner, quad), own);
    }
    let index = plane_index(0u, at) + quad * sizes.plane_width;
    let inverse = from_row(at.y, inverse_norms[index], inverse_norms[index + sizes.plane_width]);
    let values = select(vec4f(UNSCORED), covariance * inverse * target_inverse_norm, inverse > vec4f());
    return Scores(values, abs(first_means) * inverse * error_scale());
}

fn best_peak(ballot: u32, item: u32, mine: Peak) -> Peak {
    return elect(ballot, mine);
}
