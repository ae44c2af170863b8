// Scores for `peaks`, added up from a target's pieces.
//
// Each piece was centred on its own mean. Moving it to the target's mean adds its lift (area times the
// difference of the means) times the searched frame's mean under it.

var<private> lifts: array<f32, MAX_PIECES>;
var<private> in_lattice: u32;
var<private> in_plane: u32;
var<private> target_inverse_norm: f32;
var<private> target_mean: f32;

// Returns the target's mean and centred sum of squares.
fn open_target(item: u32) -> vec2f {
    let place = vec2u(item % job.columns, item / job.columns);
    in_lattice = lattice_index(0u, place.x, place.y);
    in_plane = plane_index(0u, place.x * sizes.step, place.y * sizes.step);
    let first_mean = piece_moments[in_lattice].x;
    var sums = vec2f();
    for (var n = 0u; n < piece_count(); n++) {
        let piece = nth_piece(n);
        let moments = piece_moments[in_lattice + lattice_offset(piece)];
        sums = merge(sums, piece, moments, first_mean);
        lifts[n] = moments.x - first_mean;
    }
    let whole = merged(sums);
    for (var n = 0u; n < piece_count(); n++) {
        lifts[n] = nth_piece(n).area * (lifts[n] - whole.x);
    }
    target_mean = first_mean + whole.x;
    target_inverse_norm = inverse_norm(target_mean, whole.y, job.middle_level);
    return vec2f(target_mean, whole.y);
}

// Rounding error grows with the number of standard deviations between a box and the frame's level.
fn rounding_error(mean: f32, inverse: f32) -> f32 {
    return abs(mean) * inverse * (f32(sizes.error_scale_billionths) * 1e-9);
}

fn own_error() -> f32 {
    return rounding_error(target_mean, target_inverse_norm) / 4.0;
}

// The score, and a bound on its error.
fn score_at(dx: u32, dy: u32) -> vec2f {
    let at = in_plane + dy * sizes.plane_width + dx;
    let product = (in_lattice * sizes.span + dy) * sizes.product_width + dx;
    var covariance = 0.0;
    for (var n = 0u; n < piece_count(); n++) {
        let piece = nth_piece(n);
        let own = products[product + lattice_offset(piece) * sizes.span * sizes.product_width];
        covariance += fma(lifts[n], window_means[at + plane_offset(piece)], own);
    }
    let inverse = inverse_norms[at];
    let score = select(UNSCORED, covariance * inverse * target_inverse_norm, inverse > 0.0);
    return vec2f(score, rounding_error(window_means[at], inverse));
}

fn best_peak(ballot: u32, item: u32, mine: Peak) -> Peak {
    return elect(ballot, mine);
}
