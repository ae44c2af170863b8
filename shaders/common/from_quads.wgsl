// Four rows of one column, from any row on, of frames that are stored in quads.

fn four_of_middle(at: vec2u) -> vec4f {
    let quad = at.y / 4u * sizes.stride + at.x;
    return shifted(middle[quad], middle[quad + sizes.stride], at.y);
}

fn four_of_frame(at: vec2u) -> vec4f {
    let quad = at.y / 4u * sizes.stride + at.x;
    return shifted(frame[quad], frame[quad + sizes.stride], at.y);
}
