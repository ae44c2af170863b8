// The mean and centred sum of squares of a row as long as a box, from every pixel on.

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let at = tile_corner(it, vec2u(LANES, 1u)) + vec2u(it.lane, 0u);
    if at.x >= job.columns || 4u * at.y >= job.rows {
        return;
    }
    let moments = along_rows(frame_index(job.origin, at.x, at.y), sizes.target_box);
    rows[plane_index(MEANS, at.x, at.y)] = moments.means;
    rows[plane_index(SQUARES, at.x, at.y)] = moments.squares;
}
