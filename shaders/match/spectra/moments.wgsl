// Each target's mean, as a float and what that leaves out, and its centred sum of squares. A lane takes a column, and a
// workgroup as many targets as fit.

// Each column's first pixel, its mean less that, and its centred sum of squares.
var<workgroup> columns: array<vec4f, LANES>;

// The sums of the columns' means less `centre`, of the squares of those, and of the columns' own squares.
// Four running sums stay smaller than one, and so round less.
fn across_columns(first_lane: u32, centre: f32) -> vec3f {
    var totals = array<vec3f, 4>();
    for (var x = 0u; x < sizes.target_box; x += 4u) {
        for (var n = 0u; n < 4u; n++) {
            if x + n < sizes.target_box {
                let column = columns[first_lane + x + n];
                let difference = one_rounded(column.x - centre) + column.y;
                totals[n] += vec3f(difference, difference * difference, column.z);
            }
        }
    }
    return (totals[0] + totals[1]) + (totals[2] + totals[3]);
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let side = sizes.target_box;
    let per_group = LANES / side;
    let wanted = group_number(it.group, it.groups) * per_group + it.lane / side;
    let item = min(wanted, job.columns * job.rows - 1u);
    let corner = corner_of(item);
    let top = corner.y / 4u * sizes.stride + corner.x + it.lane % side;
    let first_in_column = row_of(middle[top], corner.y);

    var sums = vec4f();
    var squares = vec4f();
    for (var quad = 0u; quad < (side + 6u) / 4u; quad++) {
        let is_inside = 4u * quad + QUAD_ROWS - corner.y % 4u < vec4u(side);
        let differences = select(vec4f(), rounded(middle[top + quad * sizes.stride] - first_in_column), is_inside);
        sums += differences;
        squares = fma(differences, differences, squares);
    }
    let sum = dot(sums, vec4f(1.0));
    let shift = sum / f32(side);
    columns[it.lane] = vec4f(first_in_column, shift, dot(squares, vec4f(1.0)) - shift * sum, 0.0);
    workgroupBarrier();
    if wanted != item || it.lane % side != 0u || it.lane >= per_group * side {
        return;
    }
    // Whatever the mean is off by is multiplied by the searched frame's level, so a rough one is found first.
    // It is fenced on every driver, since some that regroup nothing else would take it away again unrounded.
    let unfenced = first_in_column + across_columns(it.lane, first_in_column).x / f32(side);
    let rough = bitcast<f32>(bitcast<u32>(unfenced) ^ job.zero);
    let total = across_columns(it.lane, rough);
    let rest = total.x / f32(side);
    box_moments[item] = vec4f(rough, rest, total.z + f32(side) * (total.y - rest * total.x), 0.0);
}
