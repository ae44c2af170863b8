// The multiply-adds: each centred piece against the searched frame at every offset.
//
// A lane owns one dx and keeps the sums of TILE values of dy in registers, so a column of
// TILE + CHUNK - 1 loaded pixels feeds TILE x CHUNK multiply-adds.

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let thread = group_number(it.group, it.groups) * LANES + it.lane;
    let dx = thread % sizes.product_width;
    let first_dy = thread / sizes.product_width % sizes.tiles * TILE;
    let item = thread / (sizes.product_width * sizes.tiles);
    if item >= job.columns * job.rows {
        return;
    }
    let start = start_of(item) + first_dy * sizes.stride + dx;
    let piece = sizes.first_quad + item * sizes.piece_width * sizes.chunks * QUADS;

    var sums = array<f32, TILE>();
    for (var chunk = 0u; chunk < sizes.chunks; chunk++) {
        for (var x = 0u; x < sizes.piece_width; x++) {
            var wanted: array<f32, 4u * QUADS>;
            for (var quad = 0u; quad < QUADS; quad++) {
                let four = centred[piece + (x * sizes.chunks + chunk) * QUADS + quad];
                wanted[4u * quad] = four.x;
                wanted[4u * quad + 1u] = four.y;
                wanted[4u * quad + 2u] = four.z;
                wanted[4u * quad + 3u] = four.w;
            }
            var searched: array<f32, TILE + CHUNK - 1u>;
            for (var y = 0u; y < TILE + CHUNK - 1u; y++) {
                searched[y] = frame[start + (chunk * CHUNK + y) * sizes.stride + x];
            }
            for (var y = 0u; y < CHUNK; y++) {
                for (var d = 0u; d < TILE; d++) {
                    sums[d] = fma(wanted[y], searched[y + d], sums[d]);
                }
            }
        }
    }

    let place = lattice_index(sizes.shape, item % job.columns, item / job.columns);
    for (var d = 0u; d < TILE; d++) {
        if first_dy + d < sizes.span {
            products[(place * sizes.span + first_dy + d) * sizes.product_width + dx] = sums[d];
        }
    }
}
