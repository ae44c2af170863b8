// What every kernel of the search shares.
//
// Frames arrive shifted to their level and scaled to within 2^30 of zero. A missing pixel, and everything
// outside the frame, is the finite value MISSING, so no kernel has to test for NaN.

const HALF_EPSILON = 0x1p-24f;

// What changes from one dispatch to the next.
struct Job {
    // The items to cover: targets, pieces or pixels, as the kernel has it.
    columns: u32,
    rows: u32,
    // The column and row at which the first item starts in the bound frames.
    origin: vec2u,
    leg: u32,
    // The share of a target's offsets that this dispatch scores.
    first_slot: u32,
    end_slot: u32,
    // What was taken from the middle frame, and from the searched ones.
    middle_level: f32,
    levels: vec2f,
    // The offset on which the leg's search is centred, wrapped round if it is negative.
    centre: vec2u,
    // Always zero, which no compiler can know.
    zero: u32,
}

// A difference that has to be rounded before it is used. Under fast-math, as on Metal, a compiler may otherwise
// regroup a sum of small differences into a difference of large sums, which loses a faint texture.
fn rounded(difference: vec4f) -> vec4f {
    return bitcast<vec4f>(bitcast<vec4u>(difference) ^ vec4u(select(0u, job.zero, FENCED)));
}

fn one_rounded(difference: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(difference) ^ select(0u, job.zero, FENCED));
}

// The first item of this workgroup's tile, when tiles of that size cover the job in row order.
fn tile_corner(it: Invocation, size: vec2u) -> vec2u {
    let tile = group_number(it.group, it.groups);
    let across = (job.columns + size.x - 1u) / size.x;
    return vec2u(tile % across, tile / across) * size;
}

// Where an item of the job starts in the frames.
fn corner_of(item: u32) -> vec2u {
    return job.origin + vec2u(item % job.columns, item / job.columns) * sizes.step;
}

// One over the root of a box's centred sum of squares, or zero if the box is flat or touches a missing pixel.
fn inverse_norm(mean: f32, squares: f32, level: f32) -> f32 {
    let floor = FLAT_SHARE * f32(sizes.target_box) * max(abs(mean + level), abs(level));
    return select(0.0, inverseSqrt(squares), squares > floor * floor && squares < MISSING_SQUARES);
}

// The most that rounding a box's pixels to the frame's level can do to a score, for each of its means times its inverse norm.
fn shifting_error() -> f32 {
    return HALF_EPSILON * f32(sizes.target_box);
}

fn inverse_norms_of(means: vec4f, squares: vec4f, level: f32) -> vec4f {
    return vec4f(
        inverse_norm(means.x, squares.x, level),
        inverse_norm(means.y, squares.y, level),
        inverse_norm(means.z, squares.z, level),
        inverse_norm(means.w, squares.w, level),
    );
}

// A score and the number of its offset in row order.
struct Peak {
    score: f32,
    index: u32,
}

const NO_PEAK = Peak(UNSCORED, 0xffffu);

fn beats(a: Peak, b: Peak) -> bool {
    return a.score > b.score || (a.score == b.score && a.index < b.index);
}

fn higher(a: Peak, b: Peak) -> Peak {
    if beats(a, b) {
        return a;
    }
    return b;
}

// Bits that compare as unsigned integers the way the scores do.
fn ordered_bits(score: f32) -> u32 {
    let bits = bitcast<u32>(score);
    return select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
}

fn score_of_bits(bits: u32) -> f32 {
    return bitcast<f32>(select(~bits, bits & 0x7fffffffu, bits >= 0x80000000u));
}
