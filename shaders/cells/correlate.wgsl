// The multiply-adds: each centred piece against the searched frame at every offset.
//
// A lane owns one dx and keeps the sums for TILE quads of dy in registers, so one column of loaded pixels
// feeds 4 x TILE x CHUNK multiply-adds.

var<private> wanted: array<f32, 4u * QUADS>;
var<private> searched: array<f32, 4u * SEARCHED_QUADS>;

fn load_wanted(start: u32) {
    for (var quad = 0u; quad < QUADS; quad++) {
        let four = centred[start + quad];
        wanted[4u * quad] = four.x;
        wanted[4u * quad + 1u] = four.y;
        wanted[4u * quad + 2u] = four.z;
        wanted[4u * quad + 3u] = four.w;
    }
}

fn load_searched(start: u32, row: u32) {
    var here = frame[start];
    for (var quad = 0u; quad < SEARCHED_QUADS; quad++) {
        let next = frame[start + (quad + 1u) * sizes.stride];
        let four = from_row(row, here, next);
        searched[4u * quad] = four.x;
        searched[4u * quad + 1u] = four.y;
        searched[4u * quad + 2u] = four.z;
        searched[4u * quad + 3u] = four.w;
        here = next;
    }
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let thread = group_number(it.group, it.groups) * LANES + it.lane;
    let dx = thread % sizes.product_width;
    let first_quad = thread / sizes.product_width % sizes.tiles * TILE;
    let item = thread / (sizes.product_width * sizes.tiles);
    if item >= job.columns * job.rows {
        return;
    }
    let corner = corner_of(item);
    let start = (corner.y / 4u + first_quad) * sizes.stride + corner.x + dx;
    let piece = sizes.first_quad + item * sizes.piece_width * sizes.chunks * QUADS;

    var sums = array<vec4f, TILE>();
    for (var chunk = 0u; chunk < sizes.chunks; chunk++) {
        for (var x = 0u; x < sizes.piece_width; x++) {
            load_wanted(piece + (x * sizes.chunks + chunk) * QUADS);
            load_searched(start + chunk * QUADS * sizes.stride + x, corner.y);
            for (var y = 0u; y < CHUNK; y++) {
                for (var quad = 0u; quad < TILE; quad++) {
                    let at = y + 4u * quad;
                    let pixels = vec4f(searched[at], searched[at + 1u], searched[at + 2u], searched[at + 3u]);
                    sums[quad] = fma(vec4f(wanted[y]), pixels, sums[quad]);
                }
            }
        }
    }

    let place = lattice_index(sizes.shape, item % job.columns, item / job.columns);
    for (var quad = 0u; quad < TILE; quad++) {
        if first_quad + quad < sizes.quads {
            products[(place * sizes.quads + first_quad + quad) * sizes.product_width + dx] = sums[quad];
        }
    }
}
