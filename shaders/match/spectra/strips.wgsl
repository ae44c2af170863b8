// The spectrum of every row of the searched frame beside each column of targets, which all the targets of that column
// share. An item is a quad of one strip's rows.

// The bits of each line's largest pixel, by which its rounding errors are judged.
var<workgroup> largest_bits: array<atomic<u32>, LINES>;

var<private> corner: vec2u;
var<private> source: u32;
var<private> sink: u32;
var<private> largest: vec4f;

fn last_quad() -> u32 {
    return (job.origin.y % 4u + job.rows - 4u) / 4u;
}

fn open_source(line: u32) {
    let quad = job.origin.y / 4u + min(corner.y + line, last_quad());
    source = quad * sizes.stride + job.origin.x + corner.x * sizes.step;
    largest = vec4f();
}

// A missing pixel would spoil the whole row. The candidates that hold it have no norm, and so no score.
fn pixels_at(x: u32) -> vec4f {
    let searched = sizes.target_box + sizes.span - 1u;
    let stored = frame[source + min(x, searched - 1u)];
    let pixels = select(stored, vec4f(), stored == vec4f(MISSING));
    largest = max(largest, abs(pixels));
    return pixels;
}

fn take_point(line: u32, first: u32, second: u32) -> Point {
    let n = first * SECOND_FACTOR + second;
    return turned(Point(pixels_at(n), pixels_at(n + POINTS)), twists[n]);
}

fn close_source(line: u32) {
    atomicMax(&largest_bits[line], bitcast<u32>(max(max(largest.x, largest.y), max(largest.z, largest.w))));
}

fn open_sink(line: u32) -> bool {
    sink = strip_index(corner.x, 4u * (corner.y + line));
    return corner.y + line <= last_quad();
}

fn give_point(first: u32, second: u32, point: Point) {
    for (var row = 0u; row < 4u; row++) {
        strips[sink + row * POINTS + first + FIRST_FACTOR * second] = vec2f(point.real[row], point.imaginary[row]);
    }
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    corner = tile_corner(it, vec2u(1u, LINES));
    fill_turns(it.lane);
    if it.lane < LINES {
        atomicStore(&largest_bits[it.lane], 0u);
    }
    transform_lines(it.lane);
    if it.lane < LINES && corner.y + it.lane <= last_quad() {
        strip_magnitudes[corner.x * sizes.strip_quads + corner.y + it.lane] = atomicLoad(&largest_bits[it.lane]);
    }
}
