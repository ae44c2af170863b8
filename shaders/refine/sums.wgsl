// Sums and the solution of a linear system, across the lanes of one workgroup.

const PARAMETERS = 12u;
// Far under the least prior, so only a system that rounding has ruined meets it.
const LEAST_PIVOT = 1e-12;

// A value for each parameter, and four more: the right-hand side, and two unit vectors for the covariance.
alias Row = mat4x4f;

var<workgroup> partials: array<f32, 16u * (LANES + 1u)>;
var<workgroup> totals: array<f32, 16>;
var<workgroup> pivots: array<Row, PARAMETERS>;
var<workgroup> steps: array<vec4f, PARAMETERS>;

// Sums each of sixteen values over the workgroup.
fn summed(lane: u32, values: Row) -> Row {
    for (var n = 0u; n < 4u; n++) {
        let at = 4u * n * (LANES + 1u) + lane;
        partials[at] = values[n].x;
        partials[at + LANES + 1u] = values[n].y;
        partials[at + 2u * (LANES + 1u)] = values[n].z;
        partials[at + 3u * (LANES + 1u)] = values[n].w;
    }
    workgroupBarrier();
    if lane < 16u {
        var total = 0.0;
        for (var n = 0u; n < LANES; n++) {
            total += partials[lane * (LANES + 1u) + n];
        }
        totals[lane] = total;
    }
    workgroupBarrier();
    return Row(four_totals(0u), four_totals(4u), four_totals(8u), four_totals(12u));
}

fn four_totals(first: u32) -> vec4f {
    return vec4f(totals[first], totals[first + 1u], totals[first + 2u], totals[first + 3u]);
}

fn entry(row: Row, n: u32) -> f32 {
    let four = select(select(row[0], row[1], n >= 4u), row[2], n >= 8u);
    return four[n % 4u];
}

fn unit_row(n: u32) -> Row {
    let lanes = vec4u(0u, 1u, 2u, 3u);
    return Row(vec4f(lanes == vec4u(n)), vec4f(lanes + 4u == vec4u(n)), vec4f(lanes + 8u == vec4u(n)), vec4f());
}

// Gauss-Jordan elimination, with a row of the system in each of the first lanes. The answers go to `steps`.
fn solve(lane: u32, own: Row) {
    var row = own;
    for (var k = 0u; k < PARAMETERS; k++) {
        let factor = entry(row, k);
        if lane == k {
            row *= 1.0 / select(LEAST_PIVOT, factor, abs(factor) > LEAST_PIVOT);
            pivots[k] = row;
        }
        workgroupBarrier();
        if lane != k {
            row -= pivots[k] * factor;
        }
    }
    if lane < PARAMETERS {
        steps[lane] = row[3];
    }
    workgroupBarrier();
}
