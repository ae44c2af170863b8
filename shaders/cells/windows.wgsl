// The mean and centred sum of squares of a piece-sized window at every pixel of the searched frame: first
// along rows, then down columns. Sums are of differences from the first value, which keeps a faint texture.

// Windows that a lane sums at a time, reading each row once.
const RUN = 4u;

var<workgroup> rows: array<vec2f, ROOM>;

fn row_moments(start: u32) -> vec2f {
    let first = frame[start];
    var sum = 0.0;
    var squares = 0.0;
    for (var x = 1u; x < sizes.piece_width; x++) {
        let difference = frame[start + x] - first;
        sum += difference;
        squares = fma(difference, difference, squares);
    }
    let shift = sum * (1.0 / f32(sizes.piece_width));
    return vec2f(first + shift, squares - shift * sum);
}

fn window_moments(top: u32) -> vec2f {
    let first = rows[top];
    var sum = 0.0;
    var between = 0.0;
    var within = first.y;
    for (var y = 1u; y < sizes.piece_height; y++) {
        let row = rows[top + y * sizes.tile_width];
        let difference = row.x - first.x;
        sum += difference;
        between = fma(difference, difference, between);
        within += row.y;
    }
    let shift = sum * (1.0 / f32(sizes.piece_height));
    return vec2f(first.x + shift, within + f32(sizes.piece_width) * (between - shift * sum));
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let tiles_across = (job.columns + sizes.tile_width - 1u) / sizes.tile_width;
    let tile = group_number(it.group, it.groups);
    let column = it.lane % sizes.tile_width;
    let x = min(tile % tiles_across * sizes.tile_width + column, job.columns - 1u);
    let top = tile / tiles_across * sizes.tile_height;
    let first_row = it.lane / sizes.tile_width;
    let rows_at_once = LANES / sizes.tile_width;

    for (var row = first_row; row < sizes.tile_height + sizes.piece_height - 1u; row += rows_at_once) {
        let y = min(top + row, job.rows + sizes.piece_height - 2u);
        rows[row * sizes.tile_width + column] = row_moments(job.origin + y * sizes.stride + x);
    }
    workgroupBarrier();
    for (var row = first_row * RUN; row < sizes.tile_height; row += rows_at_once * RUN) {
        var moments: array<vec2f, RUN>;
        for (var n = 0u; n < RUN; n++) {
            moments[n] = window_moments((row + n) * sizes.tile_width + column);
        }
        for (var n = 0u; n < RUN; n++) {
            if top + row + n < job.rows {
                let at = plane_index(sizes.shape, x, top + row + n);
                window_means[at] = moments[n].x;
                window_squares[at] = moments[n].y;
            }
        }
    }
}
