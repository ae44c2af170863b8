// A scoring kernel for Nephoscope. Run it with: nephoscope bench --schedule forum --kernel THIS.wgsl
//
// `main` gets a workgroup for each target, in each leg. It must store the zero-mean normalised cross-correlation of
// the target at each offset from first_offset() up to end_offset(). Offset n is the candidate that starts at
// column n % SPAN and row n / SPAN of the search box. Nephoscope finds the peaks, and declares these for you:
//
//   BOX, SPAN, LANES: u32             the target's side, the offsets along a side, and the vector length
//   target_of(workgroup) -> Target    with its `mean`, and `scale`: 1 / sqrt(its sum of squares about the mean)
//   target_pixel(box, x, y) -> f32    x and y below BOX
//   search_pixel(box, x, y) -> f32    x and y below BOX + SPAN - 1
//   candidate_scale(mean, squares)    1 / sqrt(squares)
//   store_score(box, offset, score)   or UNSCORED, if either scale is 0: that box is flat or has a missing pixel
//
// Each frame's pixels have been shifted and scaled, which changes no score. A missing pixel is 2^48.
// Bounds are checked, and a loop that runs too long is stopped. Scores must be within 0.001 of float64.

// Set a constant with --define NAME=VALUE, or sweep it with --vary NAME=A,B. `tune` tries the values after "tune:".
const STAGED = false; // tune: false, true

var<workgroup> centred: array<f32, select(1u, BOX * BOX, STAGED)>;

fn centred_pixel(box: Target, x: u32, y: u32) -> f32 {
    if STAGED {
        return centred[y * BOX + x];
    }
    return target_pixel(box, x, y) - box.mean;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    let box = target_of(workgroup.x);
    if STAGED {
        for (var n = lane; n < BOX * BOX; n += LANES) {
            centred[n] = target_pixel(box, n % BOX, n / BOX) - box.mean;
        }
        workgroupBarrier();
    }
    for (var offset = first_offset() + lane; offset < end_offset(); offset += LANES) {
        let dx = offset % SPAN;
        let dy = offset / SPAN;
        // Summing differences from one pixel keeps a faint texture on a bright ground.
        let first = search_pixel(box, dx, dy);
        var sum = 0.0;
        for (var y = 0u; y < BOX; y++) {
            for (var x = 0u; x < BOX; x++) {
                sum += search_pixel(box, dx + x, dy + y) - first;
            }
        }
        let mean = first + sum / f32(BOX * BOX);
        var squares = 0.0;
        var covariance = 0.0;
        for (var y = 0u; y < BOX; y++) {
            for (var x = 0u; x < BOX; x++) {
                let difference = search_pixel(box, dx + x, dy + y) - mean;
                squares += difference * difference;
                covariance += difference * centred_pixel(box, x, y);
            }
        }
        let scale = box.scale * candidate_scale(mean, squares);
        store_score(box, offset, select(UNSCORED, covariance * scale, scale > 0.0));
    }
}
