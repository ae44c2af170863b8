// The three frames' exposed pixels. Where there is none, the value is `ABSENT`.

const MIDDLE = 1u;
const ABSENT = 1e9f;

fn stored(frame: u32, pixel: vec2i) -> f32 {
    let at = vec2u(pixel + i32(BORDER));
    let in_quads = ((at.y >> 2u) * job.stride + at.x) * 4u + (at.y & 3u);
    let index = select(at.y * job.stride + at.x, in_quads, IS_IN_QUADS);
    if frame == 0u {
        return earlier[index];
    } else if frame == MIDDLE {
        return middle[index];
    }
    return later[index];
}

// `greatest` is of the stored pixels that the value was made from.
fn exposed(frame: u32, value: f32, greatest: f32) -> f32 {
    let scaled = value * job.gains[frame] + job.offsets[frame];
    return select(ABSENT, scaled, greatest < MISSING && abs(scaled) < WILD);
}

fn of_middle(pixel: vec2i) -> f32 {
    let value = stored(MIDDLE, pixel);
    return exposed(MIDDLE, value, value);
}

fn catmull_rom(share: f32) -> vec4f {
    let squared = share * share;
    return vec4f(
        share * (share * (1.0 - 0.5 * share) - 0.5),
        1.0 + squared * (1.5 * share - 2.5),
        share * (0.5 + share * (2.0 - 1.5 * share)),
        squared * 0.5 * (share - 1.0),
    );
}

// Another frame where a motion, in the whole frame's pixels, takes a pixel of the middle one.
fn moved(frame: u32, pixel: vec2i, by: vec2f, is_curved: bool) -> f32 {
    let offset = by * (job.times[frame] / job.scale);
    let first = pixel + vec2i(floor(offset));
    let share = offset - floor(offset);
    if job.times[frame] == 0.0 || any(first < vec2i()) || any(first >= vec2i(job.image)) {
        return ABSENT;
    }
    if !is_curved {
        let upper = vec2f(stored(frame, first), stored(frame, first + vec2i(1, 0)));
        let lower = vec2f(stored(frame, first + vec2i(0, 1)), stored(frame, first + 1));
        let columns = mix(upper, lower, share.y);
        let greatest = max(upper, lower);
        return exposed(frame, mix(columns.x, columns.y, share.x), max(greatest.x, greatest.y));
    }
    var columns = vec4f();
    var greatest = vec4f();
    let of_rows = catmull_rom(share.y);
    for (var row = 0; row < 4; row++) {
        let left = first + vec2i(-1, row - 1);
        let pixels = vec4f(
            stored(frame, left),
            stored(frame, left + vec2i(1, 0)),
            stored(frame, left + vec2i(2, 0)),
            stored(frame, left + vec2i(3, 0)),
        );
        columns += of_rows[row] * pixels;
        greatest = max(greatest, pixels);
    }
    return exposed(frame, dot(columns, catmull_rom(share.x)), max(max(greatest.x, greatest.y), max(greatest.z, greatest.w)));
}

fn pixel_of(cell: vec2i, nth: u32) -> vec2i {
    return cell * i32(job.side) + vec2i(vec2u(nth % job.side, nth / job.side));
}
