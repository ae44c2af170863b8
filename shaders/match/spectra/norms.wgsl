// The inverse norm of the candidate box at every pixel: down the columns of a tile, and then along it.
//
// Neighbouring boxes are taken in runs. What they all hold is summed once, as differences from a value in it, and
// each box adds its own ends. Nothing is taken away again, which would leave a cloud's rounding error in the sea.

const RUN_ROWS = 4u * RUN_QUADS;

var<workgroup> column_means: array<vec4f, RUN_QUADS * LANES>;
var<workgroup> column_squares: array<vec4f, RUN_QUADS * LANES>;

var<private> down: array<vec2f, RUN_ROWS>;

struct Sums {
    differences: vec4f,
    squares: vec4f,
    within: vec4f,
}

var<private> along: array<Sums, RUN_COLUMNS>;

fn with_difference(sums: vec2f, difference: f32) -> vec2f {
    return vec2f(sums.x + difference, fma(difference, difference, sums.y));
}

fn sum_columns(lane: u32, top: u32) {
    let side = sizes.target_box;
    let pivot = frame[top + (RUN_QUADS - 1u) * sizes.stride].w;
    var above = vec2f();
    for (var n = 0u; n < RUN_QUADS; n++) {
        let quad = RUN_QUADS - 1u - n;
        let differences = rounded(frame[top + quad * sizes.stride] - pivot);
        for (var m = 0u; m < 4u; m++) {
            above = with_difference(above, differences[3u - m]);
            down[4u * quad + 3u - m] = above;
        }
    }
    let shared_quads = max((side - 1u) / 4u, RUN_QUADS);
    var sums = vec4f();
    var squares = vec4f();
    for (var quad = RUN_QUADS; quad < shared_quads; quad++) {
        let differences = rounded(frame[top + quad * sizes.stride] - pivot);
        sums += differences;
        squares = fma(differences, differences, squares);
    }
    var below = vec2f(dot(sums, vec4f(1.0)), dot(squares, vec4f(1.0)));
    for (var quad = shared_quads; quad < (side + RUN_ROWS + 2u) / 4u; quad++) {
        let differences = rounded(frame[top + quad * sizes.stride] - pivot);
        for (var m = 0u; m < 4u; m++) {
            below = with_difference(below, differences[m]);
            // The box that ends at this row.
            let start = 4u * quad + m + 1u - side;
            if start < RUN_ROWS {
                down[start] += below;
            }
        }
    }
    for (var quad = 0u; quad < RUN_QUADS; quad++) {
        let row = 4u * quad;
        let four = transpose(mat4x2f(down[row], down[row + 1u], down[row + 2u], down[row + 3u]));
        let shift = four[0] * (1.0 / f32(side));
        column_means[quad * LANES + lane] = pivot + shift;
        column_squares[quad * LANES + lane] = four[1] - shift * four[0];
    }
}

fn with_column(sums: Sums, slot: u32, pivot: vec4f) -> Sums {
    let difference = rounded(column_means[slot] - pivot);
    let squares = fma(difference, difference, sums.squares);
    return Sums(sums.differences + difference, squares, sums.within + column_squares[slot]);
}

fn sum_run(first_slot: u32, at: vec2u) {
    let side = sizes.target_box;
    let pivot = column_means[first_slot + RUN_COLUMNS - 1u];
    var left = Sums();
    for (var n = 0u; n < RUN_COLUMNS; n++) {
        left = with_column(left, first_slot + RUN_COLUMNS - 1u - n, pivot);
        along[RUN_COLUMNS - 1u - n] = left;
    }
    var right = Sums();
    for (var x = RUN_COLUMNS; x < side; x++) {
        right = with_column(right, first_slot + x, pivot);
    }
    for (var n = 0u; n < RUN_COLUMNS; n++) {
        if n > 0u {
            right = with_column(right, first_slot + side + n - 1u, pivot);
        }
        let sum = along[n].differences + right.differences;
        let shift = sum * (1.0 / f32(side));
        let squares = along[n].within + right.within + f32(side) * (along[n].squares + right.squares - shift * sum);
        if at.x + n < job.columns {
            inverse_norms[at.y * sizes.plane_width + at.x + n] = inverse_norms_of(pivot + shift, squares, job.levels.x);
        }
    }
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let corner = tile_corner(it, vec2u(RUNS * RUN_COLUMNS, RUN_QUADS));
    if 4u * corner.y >= job.rows {
        return;
    }
    let x = min(corner.x + it.lane, job.columns + sizes.target_box - 2u);
    sum_columns(it.lane, (job.origin.y / 4u + corner.y) * sizes.stride + job.origin.x + x);
    workgroupBarrier();
    for (var task = it.lane; task < RUN_QUADS * RUNS; task += LANES) {
        let in_tile = vec2u(task % RUNS * RUN_COLUMNS, task / RUNS);
        sum_run(in_tile.y * LANES + in_tile.x, corner + in_tile);
    }
}
