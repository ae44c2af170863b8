// A frame's spline, in rows, from its pixels in quads. `image/spline.rs` has the method, and serves frames with gaps.
// A lane filters four rows of one column downwards, and then along.

struct Job {
    width: u32,
    height: u32,
    frame_stride: u32,
    stride: u32,
}

const COLUMNS = LANES - 2u * RADIUS;

var<workgroup> columns: array<vec4f, LANES>;

fn mirrored(at: i32, size: u32) -> u32 {
    let period = max(2u * size - 2u, 1u);
    let within = u32(abs(at)) % period;
    return min(within, period - within);
}

fn down_column(corner: vec2i) -> vec4f {
    let x = BORDER + mirrored(corner.x, job.width);
    var pixels: array<f32, 4u + 2u * RADIUS>;
    for (var n = 0u; n < 4u + 2u * RADIUS; n++) {
        let y = BORDER + mirrored(corner.y + i32(n) - i32(RADIUS), job.height);
        pixels[n] = frame[(y / 4u * job.frame_stride + x) * 4u + y % 4u];
    }
    var change = vec4f();
    var weight = GAIN;
    let own = vec4f(pixels[RADIUS], pixels[RADIUS + 1u], pixels[RADIUS + 2u], pixels[RADIUS + 3u]);
    for (var distance = 1u; distance <= RADIUS; distance++) {
        let up = RADIUS - distance;
        let down = RADIUS + distance;
        let above = vec4f(pixels[up], pixels[up + 1u], pixels[up + 2u], pixels[up + 3u]);
        let below = vec4f(pixels[down], pixels[down + 1u], pixels[down + 2u], pixels[down + 3u]);
        weight *= POLE;
        change += weight * ((above - own) + (below - own));
    }
    return own + change;
}

fn along_row(lane: u32) -> vec4f {
    var change = vec4f();
    var weight = GAIN;
    let own = columns[lane];
    for (var distance = 1u; distance <= RADIUS; distance++) {
        weight *= POLE;
        change += weight * ((columns[lane - distance] - own) + (columns[lane + distance] - own));
    }
    return own + change;
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let at = vec2u(it.group.x * COLUMNS + it.lane - RADIUS, 4u * it.group.y);
    columns[it.lane] = down_column(vec2i(at) - i32(BORDER + MARGIN));
    workgroupBarrier();
    if it.lane - RADIUS >= COLUMNS || at.x >= job.stride {
        return;
    }
    let coefficients = along_row(it.lane);
    for (var row = 0u; row < 4u; row++) {
        let is_inside = all(at + vec2u(0u, row) - BORDER < vec2u(job.width, job.height) + 2u * MARGIN);
        spline[(at.y + row) * job.stride + at.x] = select(MISSING, coefficients[row], is_inside);
    }
}
