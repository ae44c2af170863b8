// Four rows of one column, of frames that are stored row by row.

fn four_of_middle(at: vec2u) -> vec4f {
    let pixels = (at.y + QUAD_ROWS) * sizes.stride + at.x;
    return vec4f(middle[pixels.x], middle[pixels.y], middle[pixels.z], middle[pixels.w]);
}

fn four_of_frame(at: vec2u) -> vec4f {
    let pixels = (at.y + QUAD_ROWS) * sizes.stride + at.x;
    return vec4f(frame[pixels.x], frame[pixels.y], frame[pixels.z], frame[pixels.w]);
}
