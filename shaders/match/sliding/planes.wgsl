// Statistics at every pixel, in planes that start on a whole quad of the frame. Every mean is kept as its distance from
// the first pixel that it covers, so it is as exact for faint texture as for strong.

const MEANS = 0u;
const SQUARES = 1u;
const INVERSE_NORMS = 2u;
const ERRORS = 3u;

fn plane_index(plane: u32, x: u32, quad: u32) -> u32 {
    return (plane * sizes.plane_height + quad) * sizes.plane_width + x;
}

fn frame_index(origin: vec2u, x: u32, quad: u32) -> u32 {
    return (origin.y / 4u + quad) * sizes.stride + origin.x + x;
}

// Where the scores start for the box at a place in those planes.
fn surface_start(x: u32, y: u32) -> u32 {
    return (y * sizes.surfaces_across + x) * sizes.quads * sizes.surface_width;
}
