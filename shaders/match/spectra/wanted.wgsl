// The spectrum of each row of each target, less the target's mean. A line is a quad of one target's rows.

var<private> first_line: u32;
var<private> source: vec2u;
var<private> rows_left: u32;
var<private> moments: vec4f;
var<private> sink: u32;

fn line_count() -> u32 {
    return job.columns * job.rows * sizes.box_quads;
}

fn open_source(line: u32) {
    let nth = min(first_line + line, line_count() - 1u);
    let item = nth / sizes.box_quads;
    let row = nth % sizes.box_quads * 4u;
    source = corner_of(item) + vec2u(0u, row);
    rows_left = sizes.target_box - min(row, sizes.target_box);
    moments = box_moments[item];
}

// `least` is the smallest x that any lane asks for, so that whole loads are left out when compiling.
fn centred_at(x: u32, least: u32) -> vec4f {
    if least >= sizes.target_box {
        return vec4f();
    }
    let at = source.y / 4u * sizes.stride + source.x + min(x, sizes.target_box);
    let pixels = shifted(middle[at], middle[at + sizes.stride], source.y);
    let is_inside = QUAD_ROWS < vec4u(select(0u, rows_left, x < sizes.target_box));
    return select(vec4f(), rounded(pixels - moments.x) - moments.y, is_inside);
}

fn take_point(line: u32, first: u32, second: u32) -> Point {
    let least = first * SECOND_FACTOR;
    let n = least + second;
    return turned(Point(centred_at(n, least), centred_at(n + POINTS, least + POINTS)), twists[n]);
}

fn close_source(line: u32) {}

fn open_sink(line: u32) -> bool {
    sink = 4u * (first_line + line) * POINTS;
    return first_line + line < line_count();
}

fn give_point(first: u32, second: u32, point: Point) {
    for (var row = 0u; row < 4u; row++) {
        wanted[sink + row * POINTS + first + FIRST_FACTOR * second] = vec2f(point.real[row], point.imaginary[row]);
    }
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    first_line = group_number(it.group, it.groups) * LINES;
    fill_turns(it.lane);
    transform_lines(it.lane);
}
