// The motion at a pixel, from a lattice of so many cells of so many pixels.

fn motion_at(pixel: vec2i, cells: vec2u, side: u32) -> vec2f {
    let at = (vec2f(pixel) + 0.5) / f32(side) - 0.5;
    let first = vec2i(floor(at));
    let share = at - floor(at);
    let upper = mix(motion[place_among(first, cells)], motion[place_among(first + vec2i(1, 0), cells)], share.x);
    let lower = mix(motion[place_among(first + vec2i(0, 1), cells)], motion[place_among(first + 1, cells)], share.x);
    return mix(upper, lower, share.y);
}
