// The temperature of the pixels that drove a match, in the middle frame's conditioned units.
// `winds/temperature/reference.rs` defines it. A team takes a target, and each lane some of its columns.

struct Job {
    // Where the image's first pixel would lie in the bound frames, wrapped round if that is before them.
    origin: vec2u,
    count: u32,
}

// In place of the match's corner, for a target that has none.
const NOWHERE = 0xffffffffu;
// No mean of valid pixels is so large, and one missing pixel in the largest box makes a larger.
const MISSING_MEAN = 0x1p32f;

var<workgroup> partials: array<vec2f, LANES>;

// Every lane of the workgroup must call it.
fn team_sum(lane: u32, own: vec2f) -> vec2f {
    workgroupBarrier();
    partials[lane] = own;
    workgroupBarrier();
    var sum = vec2f();
    for (var rank = 0u; rank < TEAM; rank++) {
        sum += partials[lane / TEAM * TEAM + rank];
    }
    return sum;
}

fn corner(packed: u32) -> vec2u {
    return job.origin + vec2u(packed & 0xffffu, packed >> 16u);
}

// Zero in the rows past the box.
fn within_box(y: u32, values: vec4f) -> vec4f {
    return select(vec4f(), values, y + QUAD_ROWS < vec4u(sizes.target_box));
}

fn total(values: vec4f) -> f32 {
    return dot(values, vec4f(1.0));
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let wanted = (group_number(it.group, it.groups) * LANES + it.lane) / TEAM;
    let item = min(wanted, job.count - 1u);
    let matched = boxes[item];
    let own = corner(matched.x);
    let later = corner(select(matched.y, matched.x, matched.y == NOWHERE));

    let firsts = vec2f(four_of_middle(own).x, four_of_frame(later).x);
    var sums = vec2f();
    for (var x = it.lane % TEAM; x < sizes.target_box; x += TEAM) {
        for (var y = 0u; y < sizes.target_box; y += 4u) {
            sums.x += total(within_box(y, four_of_middle(own + vec2u(x, y)) - firsts.x));
            sums.y += total(within_box(y, four_of_frame(later + vec2u(x, y)) - firsts.y));
        }
    }
    let means = firsts + team_sum(it.lane, sums) / f32(sizes.target_box * sizes.target_box);

    // The sum of the weights, and of each weight times its pixel.
    sums = vec2f();
    if all(means < vec2f(MISSING_MEAN)) {
        for (var x = it.lane % TEAM; x < sizes.target_box; x += TEAM) {
            for (var y = 0u; y < sizes.target_box; y += 4u) {
                let colder = within_box(y, min(four_of_middle(own + vec2u(x, y)) - means.x, vec4f()));
                let weights = colder * min(four_of_frame(later + vec2u(x, y)) - means.y, vec4f());
                sums += vec2f(total(weights), dot(weights, colder));
            }
        }
    }
    sums = team_sum(it.lane, sums);
    if wanted == item && it.lane % TEAM == 0u {
        temperatures[item] = means.x + sums.y / select(1.0, sums.x, sums.x > 0.0);
    }
}
