// The mean and centred sum of squares of a piece-sized window at every pixel of the searched frame: first
// along rows, then down columns. Sums are of differences from the first value, which keeps a faint texture.

var<workgroup> row_means: array<vec4f, ROOM>;
var<workgroup> row_squares: array<vec4f, ROOM>;

fn down_columns(top: u32) -> Moments {
    var here = Moments(row_means[top], row_squares[top]);
    let first = here.means;
    var sum = vec4f();
    var between = vec4f();
    var within = vec4f();
    for (var y = 0u; y < sizes.piece_height; y += 4u) {
        let below = top + (y / 4u + 1u) * sizes.tile_width;
        let next = Moments(row_means[below], row_squares[below]);
        for (var n = 0u; n < 4u; n++) {
            if y + n < sizes.piece_height {
                let difference = rounded(shifted(here.means, next.means, n) - first);
                sum += difference;
                between = fma(difference, difference, between);
                within += shifted(here.squares, next.squares, n);
            }
        }
        here = next;
    }
    let shift = sum * (1.0 / f32(sizes.piece_height));
    return Moments(first + shift, within + f32(sizes.piece_width) * (between - shift * sum));
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let corner = tile_corner(it, vec2u(sizes.tile_width, sizes.tile_quads));
    let x = min(corner.x + it.lane % sizes.tile_width, job.columns - 1u);
    let top = corner.y;
    let last_read = (job.rows + sizes.piece_height) / 4u + 1u;

    for (var turn = 0u; turn < ROOM / LANES; turn++) {
        let slot = turn * LANES + it.lane;
        let quad = job.origin.y / 4u + min(top + slot / sizes.tile_width, last_read);
        let start = quad * sizes.stride + job.origin.x + x;
        let moments = along_rows(start, sizes.piece_width);
        row_means[slot] = frame[start] + moments.means;
        row_squares[slot] = moments.squares;
    }
    workgroupBarrier();
    for (var slot = it.lane; slot < sizes.tile_quads * sizes.tile_width; slot += LANES) {
        let y = 4u * (top + slot / sizes.tile_width);
        if y < job.rows {
            let moments = down_columns(slot);
            window_means[plane_index(sizes.shape, vec2u(x, y))] = moments.means;
            window_squares[plane_index(sizes.shape, vec2u(x, y))] = moments.squares;
        }
    }
}
