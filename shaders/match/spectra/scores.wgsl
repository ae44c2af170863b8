// Scores for `peaks`, from the rows of products that the transforms left.

var<private> first_product: u32;
var<private> first_norm: u32;
var<private> row_in_quad: u32;
var<private> target_mean: f32;
var<private> target_inverse_norm: f32;
var<private> error_per_inverse_norm: f32;

// Returns the target's mean and centred sum of squares.
fn open_target(place: vec2u) -> vec2f {
    let item = place.y * job.columns + place.x;
    let top = row_in_strip(place.y);
    first_product = item * sizes.quads * sizes.product_width;
    first_norm = top / 4u * sizes.plane_width + place.x * sizes.step;
    row_in_quad = top % 4u;
    let moments = box_moments[item];
    target_mean = moments.x + moments.y;
    target_inverse_norm = inverse_norm(target_mean, moments.z, job.middle_level);
    // A transform spreads the rounding of its largest pixels, and of its largest sums, over the whole row.
    var largest = vec2f();
    for (var tile = 0u; tile < sizes.tiles; tile++) {
        largest = max(largest, magnitudes[item * sizes.tiles + tile]);
    }
    error_per_inverse_norm = largest.x * PIXEL_ERROR + largest.y * (target_inverse_norm / f32(POINTS)) * SUM_ERROR;
    return vec2f(target_mean, moments.z);
}

fn own_error() -> f32 {
    return abs(target_mean) * target_inverse_norm * shifting_error();
}

fn scores_at(dx: u32, quad: u32) -> Scores {
    let index = first_norm + quad * sizes.plane_width + dx;
    let inverse = shifted(inverse_norms[index], inverse_norms[index + sizes.plane_width], row_in_quad);
    let covariance = products[first_product + quad * sizes.product_width + dx];
    let values = covariance * inverse * (target_inverse_norm / f32(POINTS));
    return Scores(select(vec4f(UNSCORED), values, inverse > vec4f()), inverse * error_per_inverse_norm);
}

fn best_peak(ballot: u32, item: u32, mine: Peak) -> Peak {
    return elect(ballot, mine);
}
