// The moments of four rows of `frame`. Sums are of differences from the first value, which keeps a faint texture.

struct Moments {
    means: vec4f,
    squares: vec4f,
}

// The means are given as distances from `frame[start]`.
fn along_rows(start: u32, width: u32) -> Moments {
    let first = frame[start];
    var sum = vec4f();
    var squares = vec4f();
    for (var x = 1u; x < width; x++) {
        let difference = rounded(frame[start + x] - first);
        sum += difference;
        squares = fma(difference, difference, squares);
    }
    let shift = sum * (1.0 / f32(width));
    return Moments(shift, squares - shift * sum);
}
