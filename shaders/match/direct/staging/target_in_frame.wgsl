// The target is read from the frame each time.

var<private> target_start: u32;

fn stage_target(item: u32, lane: u32) {
    target_start = start_of(item);
}

fn target_pixel(at: vec2u) -> f32 {
    return middle[target_start + at.y * sizes.stride + at.x];
}
