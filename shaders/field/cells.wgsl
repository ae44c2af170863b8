// What every kernel of the dense field shares. `motion/field/host/` defines each of them. A lane takes a cell.

struct Job {
    // By frame: what turns its conditioned pixels into exposed ones, and its time. A frame at zero is not compared.
    gains: vec4f,
    offsets: vec4f,
    times: vec4f,
    image: vec2u,
    cells: vec2u,
    stride: u32,
    // A cell's side in this level's pixels, and the whole frame's pixels to one of those.
    side: u32,
    scale: f32,
    distance: u32,
}

struct Sums {
    // The gradient's products xx, xy and yy, and the squared difference.
    squares: vec4f,
    // The gradient times the difference, and the share of the pixels that were compared.
    pulls: vec3f,
}

// A spare lane repeats the last cell.
fn own_cell(it: Invocation) -> vec2i {
    let number = min(group_number(it.group, it.groups) * LANES + it.lane, job.cells.x * job.cells.y - 1u);
    return vec2i(vec2u(number % job.cells.x, number / job.cells.x));
}

fn place_among(cell: vec2i, cells: vec2u) -> u32 {
    let within = vec2u(clamp(cell, vec2i(), vec2i(cells) - 1));
    return within.y * cells.x + within.x;
}

fn place(cell: vec2i) -> u32 {
    return place_among(cell, job.cells);
}

// A Gaussian whose standard deviation is one cell, out to two cells each way.
fn binomial(offset: vec2i) -> f32 {
    let far = abs(offset);
    let each = select(select(vec2f(0.0625), vec2f(0.25), far == vec2i(1)), vec2f(0.375), far == vec2i(0));
    return each.x * each.y;
}
