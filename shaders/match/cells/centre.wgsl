// Takes each piece of the middle frame, less its own mean, and stores it column by column in the chunks that
// `correlate` reads. A lane takes a column, and a workgroup as many pieces as fit.

var<workgroup> column_sums: array<f32, LANES>;
// Of the centred values: their squares, and the sum that rounding has left them.
var<workgroup> column_totals: array<vec2f, LANES>;

fn pixel(corner: vec2u, x: u32, y: u32) -> f32 {
    let row = corner.y + y;
    return middle[row / 4u * sizes.stride + corner.x + x][row % 4u];
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let per_group = LANES / sizes.piece_width;
    let x = it.lane % sizes.piece_width;
    let wanted = group_number(it.group, it.groups) * per_group + it.lane / sizes.piece_width;
    let item = min(wanted, job.columns * job.rows - 1u);
    let is_working = wanted == item && it.lane < per_group * sizes.piece_width;
    let first_lane = select(0u, it.lane - x, is_working);
    let corner = corner_of(item);
    let first = pixel(corner, 0u, 0u);

    var sum = 0.0;
    for (var y = 0u; y < sizes.piece_height; y++) {
        sum += one_rounded(pixel(corner, x, y) - first);
    }
    column_sums[it.lane] = sum;
    workgroupBarrier();
    sum = 0.0;
    for (var n = 0u; n < sizes.piece_width; n++) {
        sum += column_sums[first_lane + n];
    }
    let shift = sum / f32(sizes.piece_width * sizes.piece_height);

    var totals = vec2f();
    let column = sizes.first_quad + (item * sizes.piece_width + x) * sizes.chunks * QUADS;
    for (var quad = 0u; quad < sizes.chunks * QUADS; quad++) {
        let in_chunk = quad % QUADS * 4u + QUAD_ROWS;
        let y = quad / QUADS * CHUNK + in_chunk;
        let at = min(y, vec4u(sizes.piece_height - 1u));
        let pixels = vec4f(pixel(corner, x, at.x), pixel(corner, x, at.y), pixel(corner, x, at.z), pixel(corner, x, at.w));
        let is_real = (in_chunk < vec4u(CHUNK)) & (y < vec4u(sizes.piece_height));
        let values = select(vec4f(), rounded(pixels - first) - shift, is_real);
        totals += vec2f(dot(values, values), dot(values, vec4f(1.0)));
        if is_working {
            centred[column + quad] = values;
        }
    }
    column_totals[it.lane] = totals;
    workgroupBarrier();
    if is_working && x == 0u {
        for (var n = 1u; n < sizes.piece_width; n++) {
            totals += column_totals[it.lane + n];
        }
        let index = lattice_index(sizes.shape, item % job.columns, item / job.columns);
        piece_moments[index] = vec4f(first + shift, totals, 0.0);
    }
}
