// Scores at a step of one pixel, by running sums that only ever add. Taking a column away again would leave the
// rounding error of a cloud's edge in the sum for the calm sea beside it.
//
// A lane owns one dx and a quad of dy, for a run of targets TALL high and as long as a box is wide. Every box of the
// run holds the last target's first column, so its sum is a part to the left of that column and a part from it on,
// and each part grows by one column from one target to the next. Down a column, the rows that all hold are summed once.

const TALL = 8u;
// Sums round more the farther the levels are from a box's means, as when the shared column is a bright line. A score
// that this could move by so much is made impossibly high, which sends its target to the reference.
const MAX_SUMMING_ERROR = 4e-4;
const IMPOSSIBLE = 2.0;
// Up to this box, no image can put the levels that far off.
const SAFE_BOX = 64u;

var<private> run_start: vec2u;
var<private> searched_start: vec2u;
// Means of pixels that every box of the run holds, which keep the products small.
var<private> wanted_level: f32;
var<private> searched_level: f32;
var<private> sums: array<vec4f, TALL>;

fn wanted(x: u32, quad: u32) -> vec4f {
    return rounded(middle[frame_index(job.origin, run_start.x + x, run_start.y + quad)] - wanted_level);
}

fn searched(x: u32, quad: u32) -> vec4f {
    return rounded(frame[frame_index(searched_origin(), searched_start.x + x, searched_start.y + quad)] - searched_level);
}

fn searched_origin() -> vec2u {
    return job.origin + job.centre - vec2u(0u, sizes.lead) - sizes.span / 2u;
}

fn find_levels(x: u32) {
    // The lane's lowest candidate starts this far below its highest.
    let top = TALL + 2u;
    var totals = vec2f();
    for (var quad = top / 4u; 4u * quad < sizes.target_box; quad++) {
        let is_shared = vec4f(4u * quad + QUAD_ROWS - top < vec4u(sizes.target_box - top));
        totals += vec2f(dot(is_shared, wanted(x, quad)), dot(is_shared, searched(x, quad)));
    }
    wanted_level = totals.x / f32(sizes.target_box - top);
    searched_level = totals.y / f32(sizes.target_box - top);
}

// Over the rows that every box of the run holds. Few lanes share this work when boxes are large, so each keeps
// many loads in flight.
fn common_sum(x: u32) -> vec4f {
    var sum = vec4f();
    var here = searched(x, TALL / 4u);
    for (var top = TALL / 4u; 4u * top < sizes.target_box; top += BATCH) {
        var own: array<vec4f, BATCH>;
        var next: array<vec4f, BATCH>;
        for (var n = 0u; n < BATCH; n++) {
            own[n] = wanted(x, top + n);
            next[n] = searched(x, top + n + 1u);
        }
        for (var n = 0u; n < BATCH; n++) {
            // Only the last batch can run over, and with baked sizes the compiler sees by how much.
            let is_in_last = 4u * n + QUAD_ROWS <= vec4u((sizes.target_box - TALL - 1u) % (4u * BATCH));
            let rows = select(vec4f(), own[n], is_in_last | vec4<bool>(4u * (top + BATCH) < sizes.target_box));
            for (var y = 0u; y < 4u; y++) {
                sum = fma(vec4f(rows[y]), shifted(here, next[n], y), sum);
            }
            here = next[n];
        }
    }
    return sum;
}

fn add_column(x: u32) {
    var own = array(wanted(x, 0u), wanted(x, 1u));
    var other = array(searched(x, 0u), searched(x, 1u), searched(x, 2u));
    var sum = common_sum(x);
    for (var n = 0u; n < TALL; n++) {
        let y = TALL - 1u - n;
        sum = fma(vec4f(own[y / 4u][y % 4u]), shifted(other[y / 4u], other[y / 4u + 1u], y), sum);
        sums[y] += sum;
    }

    // The rows past the first target's box.
    let past = sizes.target_box / 4u;
    for (var n = 0u; n < 2u; n++) {
        own[n] = shifted(wanted(x, past + n), wanted(x, past + n + 1u), sizes.target_box);
    }
    for (var n = 0u; n < 3u; n++) {
        other[n] = shifted(searched(x, past + n), searched(x, past + n + 1u), sizes.target_box);
    }
    sum = vec4f();
    for (var y = 0u; y + 1u < TALL; y++) {
        sum = fma(vec4f(own[y / 4u][y % 4u]), shifted(other[y / 4u], other[y / 4u + 1u], y), sum);
        sums[y + 1u] += sum;
    }
}

// Turns the whole sums of a column of targets into scores.
fn score_column(x: u32, whole: ptr<function, array<vec4f, TALL>>) {
    var means: array<vec4f, 3>;
    var inverses: array<vec4f, 3>;
    for (var n = 0u; n < 3u; n++) {
        means[n] = searched(x, n) + boxes[plane_index(MEANS, searched_start.x + x, searched_start.y + n)];
        inverses[n] = boxes[plane_index(INVERSE_NORMS, searched_start.x + x, searched_start.y + n)];
    }
    for (var quad = 0u; quad < TALL / 4u; quad++) {
        let own_means = wanted(x, quad) + target_boxes[plane_index(MEANS, run_start.x + x, run_start.y + quad)];
        let own_inverses = target_boxes[plane_index(INVERSE_NORMS, run_start.x + x, run_start.y + quad)];
        for (var n = 0u; n < 4u; n++) {
            let lift = f32(sizes.target_box * sizes.target_box) * own_means[n];
            let from_levels = lift * shifted(means[quad], means[quad + 1u], n);
            let inverse = shifted(inverses[quad], inverses[quad + 1u], n);
            var values = ((*whole)[4u * quad + n] - from_levels) * inverse * own_inverses[n];
            if sizes.target_box > SAFE_BOX {
                let errors = abs(from_levels) * inverse * own_inverses[n] * (HALF_EPSILON * f32(sizes.target_box));
                values = select(values, vec4f(IMPOSSIBLE), errors > vec4f(MAX_SUMMING_ERROR));
            }
            (*whole)[4u * quad + n] = select(vec4f(UNSCORED), values, inverse > vec4f());
        }
    }
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let thread = group_number(it.group, it.groups) * LANES + it.lane;
    let in_surface = thread % (sizes.surface_width * sizes.quads);
    let run = thread / (sizes.surface_width * sizes.quads);
    let runs_across = (job.columns + sizes.target_box - 1u) / sizes.target_box;
    run_start = vec2u(run % runs_across * sizes.target_box, run / runs_across * (TALL / 4u));
    if 4u * run_start.y >= job.rows {
        return;
    }
    searched_start = run_start + vec2u(in_surface % sizes.surface_width, in_surface / sizes.surface_width);
    let last = min(sizes.target_box, job.columns - run_start.x) - 1u;
    wanted_level = 0.0;
    searched_level = 0.0;
    find_levels(last);

    sums = array<vec4f, TALL>();
    for (var n = 0u; n <= last; n++) {
        let x = last - n;
        if n > 0u {
            add_column(x);
        }
        for (var y = 0u; y < TALL; y++) {
            scores[surface_start(run_start.x + x, 4u * run_start.y + y) + in_surface] = sums[y];
        }
    }

    sums = array<vec4f, TALL>();
    for (var column = last; column < last + sizes.target_box; column++) {
        // Asked for first, the left parts arrive while the column is summed.
        let x = max(column + 1u, sizes.target_box) - sizes.target_box;
        var whole: array<vec4f, TALL>;
        for (var y = 0u; y < TALL; y++) {
            whole[y] = scores[surface_start(run_start.x + x, 4u * run_start.y + y) + in_surface];
        }
        add_column(column);
        if column + 1u >= sizes.target_box {
            for (var y = 0u; y < TALL; y++) {
                whole[y] += sums[y];
            }
            score_column(x, &whole);
            for (var y = 0u; y < TALL; y++) {
                scores[surface_start(run_start.x + x, 4u * run_start.y + y) + in_surface] = whole[y];
            }
        }
    }
}
