// The means of four windows, one under the other.

fn means_at(shape: u32, at: vec2u) -> vec4f {
    let index = plane_index(shape, at);
    return from_row(at.y, window_means[index], window_means[index + sizes.plane_width]);
}
