// The target is copied to workgroup memory first.

var<workgroup> target_tile: array<f32, TARGET_ROOM>;

fn stage_target(item: u32, lane: u32) {
    for (var n = lane; n < sizes.target_box * sizes.target_box; n += LANES) {
        target_tile[n] = middle[start_of(item) + n / sizes.target_box * sizes.stride + n % sizes.target_box];
    }
    workgroupBarrier();
}

fn target_pixel(at: vec2u) -> f32 {
    return target_tile[at.y * sizes.target_box + at.x];
}
