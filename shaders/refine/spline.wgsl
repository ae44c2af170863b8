// Samples the frames, which hold cubic B-spline coefficients.

fn three_of_middle(at: u32) -> vec3f {
    return vec3f(middle[at], middle[at + 1u], middle[at + 2u]);
}

// The spline's slopes and value at a pixel, less `level`.
fn target_pixel(place: vec2u, level: f32) -> vec3f {
    let at = (task.corner.y + place.y - 1u) * sizes.stride + task.corner.x + place.x - 1u;
    let above = three_of_middle(at) - level;
    let below = three_of_middle(at + 2u * sizes.stride) - level;
    let smoothing = vec3f(1.0, 4.0, 1.0) / 6.0;
    let across = (above + below) / 6.0 + (three_of_middle(at + sizes.stride) - level) * (4.0 / 6.0);
    return vec3f((across.z - across.x) / 2.0, dot(below - above, smoothing) / 2.0, dot(across, smoothing));
}

fn spline_weights(t: f32) -> vec4f {
    let s = 1.0 - t;
    let outer = vec2f(s * s * s, t * t * t) / 6.0;
    return vec4f(outer.x, 2.0 / 3.0 - t * t + 3.0 * outer.y, 2.0 / 3.0 - s * s + 3.0 * outer.x, outer.y);
}

fn four_of_frame(at: u32) -> vec4f {
    return vec4f(frame[at], frame[at + 1u], frame[at + 2u], frame[at + 3u]);
}

fn searched_pixel(place: vec2u, moved: vec2f) -> f32 {
    // Clamped as whole numbers, so that no value at all can lead outside the frame.
    let step = clamp(vec2i(floor(moved)), vec2i(-i32(MAX_MOVE)), vec2i(i32(MAX_MOVE)));
    let within = saturate(moved - vec2f(step));
    let corner = vec2u(vec2i(task.corner + place) + step) - 1u;
    let at = corner.y * sizes.stride + corner.x;
    let rows = Row(four_of_frame(at), four_of_frame(at + sizes.stride), four_of_frame(at + 2u * sizes.stride), four_of_frame(at + 3u * sizes.stride));
    return dot(spline_weights(within.x), rows * spline_weights(within.y));
}
