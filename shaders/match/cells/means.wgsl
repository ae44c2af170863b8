// The means of four windows, one under the other, so many quads below a position.

fn means_at(shape: u32, at: vec2u, quads_below: u32) -> vec4f {
    let index = plane_index(shape, at) + quads_below * sizes.plane_width;
    return from_row(at.y, window_means[index], window_means[index + sizes.plane_width]);
}
