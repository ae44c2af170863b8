// Fourier transforms of LINES lines in workgroup memory, as two rounds of small ones in registers. A line is four
// rows at once. The file after this one says where points come from, with `open_source`, `take_point` and
// `close_source`, and where they go, with `open_sink` and `give_point`.

struct Point {
    real: vec4f,
    imaginary: vec4f,
}

// Odd, so that the second round's lanes meet different banks.
const PITCH = SECOND_FACTOR | 1u;
const LINE_SLOTS = FIRST_FACTOR * PITCH;
const QUARTER_TURN = 1.5707963267948966;

var<workgroup> reals: array<vec4f, LINES * LINE_SLOTS>;
var<workgroup> imaginaries: array<vec4f, LINES * LINE_SLOTS>;
// The turn of each point of a row, and that between the rounds.
var<workgroup> twists: array<vec2f, POINTS>;
var<workgroup> twiddles: array<vec2f, POINTS>;
var<private> held: array<Point, max(FIRST_FACTOR, SECOND_FACTOR)>;

// The cosine and sine of so many parts of a circle. Vulkan promises only 11 bits of the built-in ones.
fn turn(parts: u32, whole: u32) -> vec2f {
    let quarters = (8u * parts + whole) / (2u * whole);
    let x = f32(i32(4u * parts) - i32(quarters * whole)) * (QUARTER_TURN / f32(whole));
    let xx = x * x;
    let sine = x + x * xx * (-1.0 / 6.0 + xx * (1.0 / 120.0 + xx * (-1.0 / 5040.0 + xx * (1.0 / 362880.0))));
    let later_terms = -1.0 / 720.0 + xx * (1.0 / 40320.0 - xx * (1.0 / 3628800.0));
    let cosine = 1.0 + xx * (-0.5 + xx * (1.0 / 24.0 + xx * later_terms));
    let within_half = select(vec2f(cosine, sine), vec2f(-sine, cosine), quarters % 2u == 1u);
    return select(within_half, -within_half, quarters % 4u >= 2u);
}

fn turned(point: Point, by: vec2f) -> Point {
    return Point(point.real * by.x - point.imaginary * by.y, point.real * by.y + point.imaginary * by.x);
}

fn plus(a: Point, b: Point, times: f32) -> Point {
    return Point(a.real + b.real * times, a.imaginary + b.imaginary * times);
}

// A barrier must follow.
fn fill_turns(lane: u32) {
    for (var n = lane; n < POINTS; n += LANES) {
        twists[n] = turn(n, 4u * POINTS);
        twiddles[n] = turn((n / SECOND_FACTOR) * (n % SECOND_FACTOR), POINTS);
    }
}

fn slot_of(line: u32, first: u32, second: u32) -> u32 {
    return line * LINE_SLOTS + first * PITCH + second;
}

fn keep(slot: u32, point: Point) {
    reals[slot] = point.real;
    imaginaries[slot] = point.imaginary;
}

fn kept(slot: u32) -> Point {
    return Point(reals[slot], imaginaries[slot]);
}

// Points n and count - n meet the same cosines and opposite sines, so their sum and difference take their places.
fn fold_held(count: u32) {
    for (var n = 1u; n < (count + 1u) / 2u; n++) {
        let point = held[n];
        held[n] = plus(point, held[count - n], 1.0);
        held[count - n] = plus(point, held[count - n], -1.0);
    }
}

// Frequencies k and count - k of the folded points.
fn mirrored_pair(count: u32, k: u32) -> array<Point, 2> {
    var even = held[0];
    var odd = Point();
    for (var n = 1u; n < count / 2u + 1u; n++) {
        let by = turn(n * k % count, count);
        if by.x != 0.0 {
            even = plus(even, held[n], by.x);
        }
        if by.y != 0.0 {
            odd = plus(odd, held[count - n], by.y);
        }
    }
    let across = Point(-odd.imaginary, odd.real);
    return array(plus(even, across, 1.0), plus(even, across, -1.0));
}

fn is_own_mirror(count: u32, k: u32) -> bool {
    return k == 0u || 2u * k == count;
}

fn first_round(line: u32, second: u32) {
    for (var first = 0u; first < FIRST_FACTOR; first++) {
        held[first] = take_point(line, first, second);
    }
    fold_held(FIRST_FACTOR);
    for (var k = 0u; k < FIRST_FACTOR / 2u + 1u; k++) {
        let pair = mirrored_pair(FIRST_FACTOR, k);
        keep(slot_of(line, k, second), turned(pair[0], twiddles[k * SECOND_FACTOR + second]));
        if !is_own_mirror(FIRST_FACTOR, k) {
            let mirror = FIRST_FACTOR - k;
            keep(slot_of(line, mirror, second), turned(pair[1], twiddles[mirror * SECOND_FACTOR + second]));
        }
    }
}

fn second_round(line: u32, first: u32) {
    for (var second = 0u; second < SECOND_FACTOR; second++) {
        held[second] = kept(slot_of(line, first, second));
    }
    fold_held(SECOND_FACTOR);
    for (var k = 0u; k < SECOND_FACTOR / 2u + 1u; k++) {
        let pair = mirrored_pair(SECOND_FACTOR, k);
        give_point(first, k, pair[0]);
        if !is_own_mirror(SECOND_FACTOR, k) {
            give_point(first, SECOND_FACTOR - k, pair[1]);
        }
    }
}

// Every lane must call it. Point `first * SECOND_FACTOR + second` is taken, and `first + FIRST_FACTOR * second` given.
fn transform_lines(lane: u32) {
    workgroupBarrier();
    for (var task = lane; task < LINES * SECOND_FACTOR; task += LANES) {
        open_source(task / SECOND_FACTOR);
        first_round(task / SECOND_FACTOR, task % SECOND_FACTOR);
        close_source(task / SECOND_FACTOR);
    }
    workgroupBarrier();
    for (var task = lane; task < LINES * FIRST_FACTOR; task += LANES) {
        if open_sink(task / FIRST_FACTOR) {
            second_round(task / FIRST_FACTOR, task % FIRST_FACTOR);
        }
    }
}
