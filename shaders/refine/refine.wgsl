// Gauss-Newton refinement of a match: a workgroup fits one warp of one box. `motion/refine/fit.rs` has the method.
//
// Parameter 2 b + a is the weight of basis function b along axis a.
// The basis is 1, u, v, uu, uv, vv, with u and v running from -1 to 1 across the box.

struct Job {
    // One over the prior variance of position, strain and curvature.
    stiffness: vec3f,
    // From the searched frame's conditioned units to the middle one's.
    gain: f32,
    // Where the image's first pixel would lie in the bound frames, wrapped round if that is before them.
    origin: vec2u,
    count: u32,
    // The word of the problem's masks with which `kept` begins.
    first_kept: u32,
}

// Fast-math may assume that nothing is NaN or infinite, so these bounds keep a hopeless fit finite.
// No fit that could be of use comes near any of them.
const LEAST_SQUARES = 1e-24;
const LEAST_CONTRAST = 1e-6;
const MAX_DIFFERENCE = 1e8;
const MAX_VARIANCE = 1e6;

struct Task {
    corner: vec2u,
    warp: array<vec2f, 6>,
    kept: u32,
}

struct Fit {
    warp: array<vec2f, 6>,
    // The variances of x and y, and their covariance.
    spread: array<f32, 3>,
    score: f32,
    has_converged: u32,
}

var<workgroup> verdict: u32;
// The sums of gx gx, gx gy and gy gy times u^i v^j, at (3 i + product) * 5 + j.
var<workgroup> moments: array<f32, 75>;

// This lane's pixels of the target: slopes along x and y, and value.
var<private> pixels: array<vec3f, PIXELS_PER_LANE>;
var<private> task: Task;

// By the bits, which holds even for NaN. The limit must be positive.
fn is_under(magnitude: f32, limit: f32) -> bool {
    return (bitcast<u32>(magnitude) & 0x7fffffffu) < bitcast<u32>(limit);
}

fn area() -> u32 {
    return sizes.target_box * sizes.target_box;
}

// Whether the fit uses a lane's `n`th pixel.
fn is_kept(n: u32, lane: u32) -> bool {
    return task.kept == WHOLE_BOX || ((kept[task.kept - job.first_kept + n] >> lane) & 1u) != 0u;
}

fn place_of(n: u32) -> vec2u {
    return vec2u(n % sizes.target_box, n / sizes.target_box);
}

fn half_box() -> f32 {
    return f32(sizes.target_box - 1u) / 2.0;
}

fn normalised(place: vec2u) -> vec2f {
    return vec2f(place) * (1.0 / half_box()) - 1.0;
}

// A slope times each basis function, in the order of the parameters.
fn by_basis(slope: vec2f, at: vec2f, more: vec4f) -> Row {
    let by_u = slope * at.x;
    let by_v = slope * at.y;
    return Row(vec4f(slope, by_u), vec4f(by_v, by_u * at.x), vec4f(by_u * at.y, by_v * at.y), more);
}

// The powers of u and v in a parameter's basis function.
fn powers(parameter: u32) -> vec2u {
    return (vec2u(0x184u, 0x910u) >> vec2u(parameter / 2u * 2u)) & vec2u(3u);
}

fn gather_moments(lane: u32) {
    for (var i = 0u; i < 5u; i++) {
        var sums = Row();
        for (var n = 0u; n * LANES + lane < area(); n++) {
            let at = normalised(place_of(n * LANES + lane));
            let square = at * at;
            let low_powers = select(1.0, at.x, (i & 1u) != 0u) * select(1.0, square.x, (i & 2u) != 0u);
            let by_u = low_powers * select(1.0, square.x * square.x, i == 4u);
            let products = pixels[n].xxy * pixels[n].xyy * by_u;
            let by_v = vec4f(1.0, at.y, square.y, square.y * at.y);
            let by_fourth = vec4f(products * square.y * square.y, 0.0);
            sums += Row(products.x * by_v, products.y * by_v, products.z * by_v, by_fourth);
        }
        _ = summed(lane, sums);
        if lane < 15u {
            let is_last = lane >= 12u;
            let product = select(lane / 4u, lane - 12u, is_last);
            moments[(3u * i + product) * 5u + select(lane % 4u, 4u, is_last)] = totals[lane];
        }
    }
    workgroupBarrier();
}

fn moment(a: u32, b: u32) -> f32 {
    let power = powers(a) + powers(b);
    return moments[(3u * power.x + a % 2u + b % 2u) * 5u + power.y];
}

fn four_moments(a: u32, first: u32) -> vec4f {
    return vec4f(moment(a, first), moment(a, first + 1u), moment(a, first + 2u), moment(a, first + 3u));
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let item = min(group_number(it.group, it.groups), job.count - 1u);
    let lane = it.lane;
    task = tasks[item];
    task.corner += job.origin;

    // The target, scaled to unit variance, and the sums of its slopes.
    let level = middle[task.corner.y * sizes.stride + task.corner.x];
    var sums = Row();
    for (var n = 0u; n * LANES + lane < area(); n++) {
        let place = place_of(n * LANES + lane);
        let weight = f32(is_kept(n, lane));
        pixels[n] = weight * target_pixel(place, level);
        sums += by_basis(pixels[n].xy, normalised(place), vec4f(pixels[n].z, pixels[n].z * pixels[n].z, weight, 0.0));
    }
    sums = summed(lane, sums);
    let count = sums[3].z;
    let mean = sums[3].x / count;
    let scale = inverseSqrt(max(sums[3].y / count - mean * mean, LEAST_SQUARES));
    let slopes = sums * scale;
    sums = Row();
    for (var n = 0u; n * LANES + lane < area(); n++) {
        pixels[n] = (pixels[n] - vec3f(0.0, 0.0, mean)) * select(0.0, scale, is_kept(n, lane));
        sums += by_basis(pixels[n].xy * pixels[n].z, normalised(place_of(n * LANES + lane)), vec4f());
    }
    let slopes_by_value = summed(lane, sums);

    // This lane's row of the Hessian, less what a change of brightness or contrast could explain.
    gather_moments(lane);
    let own = min(lane, PARAMETERS - 1u);
    var hessian = Row(four_moments(own, 0u), four_moments(own, 4u), four_moments(own, 8u), vec4f());
    let own_sums = vec2f(entry(slopes, own), entry(slopes_by_value, own));
    hessian -= slopes * (own_sums.x / count) + slopes_by_value * (own_sums.y / count);
    let stiffness = select(select(job.stiffness.x, job.stiffness.y, own >= 2u), job.stiffness.z, own >= 6u);

    var warp = task.warp;
    var fit = Fit(warp, array<f32, 3>(), 0.0, 0u);
    let base = searched_pixel(vec2u(sizes.target_box / 2u), warp[0]);
    var gain = job.gain * scale;
    for (var iteration = 0u; iteration < MAX_ITERATIONS; iteration++) {
        sums = Row();
        for (var n = 0u; n * LANES + lane < area(); n++) {
            let place = place_of(n * LANES + lane);
            let at = normalised(place);
            let moved = warp[0] + at.x * (warp[1] + at.x * warp[3] + at.y * warp[4]) + at.y * (warp[2] + at.y * warp[5]);
            let searched = clamp((searched_pixel(place, moved) - base) * gain, -MAX_DIFFERENCE, MAX_DIFFERENCE);
            let difference = select(0.0, searched - pixels[n].z, is_kept(n, lane));
            let misfits = vec4f(difference, difference * difference, difference * pixels[n].z, 0.0);
            sums += by_basis(pixels[n].xy * difference, at, misfits);
        }
        sums = summed(lane, sums) * (1.0 / count);
        let offset = sums[3].x;
        let excess = sums[3].z;
        let contrast = max(1.0 + excess, LEAST_CONTRAST);
        let unexplained = max(sums[3].y - offset * offset - excess * excess, 0.0) / (contrast * contrast);
        let variance = clamp(unexplained, MIN_VARIANCE, MAX_VARIANCE);
        let pull = (count * entry(sums, own) - offset * own_sums.x - excess * own_sums.y) / contrast;

        var row = hessian + unit_row(own) * (variance * stiffness);
        let shape = Row(vec4f(0.0, 0.0, warp[1]), vec4f(warp[2], warp[3]), vec4f(warp[4], warp[5]), vec4f());
        let held = entry(shape, own);
        row[3] = vec4f(pull + variance * stiffness * held, f32(own == 0u), f32(own == 1u), 0.0);
        solve(lane, row);

        // A step was found in the target's frame, so the warp's own strain carries it over.
        let strain = mat2x2f(vec2f(1.0, 0.0) + warp[1] / half_box(), vec2f(0.0, 1.0) + warp[2] / half_box());
        var change = 0.0;
        var bend = vec2f();
        for (var b = 0u; b < 6u; b++) {
            let step = strain * vec2f(steps[2u * b].x, steps[2u * b + 1u].x);
            warp[b] -= step;
            change += dot(step, step) * select(SHAPE_WEIGHT, 1.0, b == 0u);
            bend += select(abs(warp[b]), vec2f(), b == 0u);
        }
        let spread = array(variance * steps[0].y, variance * steps[1].z, variance * steps[0].z);
        let is_near = is_under(length(warp[0] - task.warp[0]), MAX_WANDER);
        let is_unfolded = is_under(bend.x, half_box()) && is_under(bend.y, half_box());
        let is_sound = contrast > LEAST_CONTRAST && is_near && is_unfolded;
        let settled = max(SETTLED * SETTLED, SETTLED_SHARE * (spread[0] + spread[1]));
        let has_converged = is_sound && is_under(change, settled);
        fit = Fit(warp, spread, inverseSqrt(1.0 + unexplained), u32(has_converged));
        gain /= contrast;
        if lane == 0u {
            verdict = u32(has_converged || !is_sound);
        }
        if workgroupUniformLoad(&verdict) != 0u {
            break;
        }
    }
    if lane == 0u {
        fits[item] = fit;
    }
}
