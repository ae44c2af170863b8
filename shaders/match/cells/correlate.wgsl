// The multiply-adds: each centred piece against the searched frame at every offset. A lane owns one dx.

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let thread = group_number(it.group, it.groups) * LANES + it.lane;
    let dx = thread % sizes.lanes_across;
    let first_quad = thread / sizes.lanes_across % sizes.tiles * TILE;
    let item = thread / (sizes.lanes_across * sizes.tiles);
    if item >= job.columns * job.rows {
        return;
    }
    let corner = corner_of(item);
    let start = (corner.y / 4u + first_quad) * sizes.stride + corner.x + dx;
    let piece = sizes.first_quad + item * sizes.piece_width * sizes.chunks * QUADS;

    var sums = Sums();
    for (var chunk = 0u; chunk < sizes.chunks; chunk++) {
        for (var x = 0u; x < sizes.piece_width; x++) {
            for (var quad = 0u; quad < QUADS; quad++) {
                hold_wanted(quad, centred[piece + (x * sizes.chunks + chunk) * QUADS + quad]);
            }
            let top = start + chunk * QUADS * sizes.stride + x;
            var here = frame[top];
            for (var quad = 0u; quad < SEARCHED_QUADS; quad++) {
                let next = frame[top + (quad + 1u) * sizes.stride];
                hold_searched(quad, from_row(corner.y, here, next));
                here = next;
            }
            add_products(&sums);
        }
    }
    store_products(vec2u(item % job.columns, item / job.columns), dx, first_quad, sums);
}
