// What a user's own kernel is given. `template.wgsl` describes it.

struct Target {
    number: u32,
    mean: f32,
    scale: f32,
    // Where the target and its search box start in the frames.
    start: u32,
    search_start: u32,
}

fn target_of(workgroup: u32) -> Target {
    let moments = target_moments[workgroup];
    let corner = corner_of(workgroup);
    let start = corner.y * sizes.stride + corner.x;
    let scale = inverse_norm(moments.x, moments.y, job.middle_level);
    return Target(workgroup, moments.x, scale, start, start - SPAN / 2u * (sizes.stride + 1u));
}

fn target_pixel(box: Target, x: u32, y: u32) -> f32 {
    return middle[box.start + y * sizes.stride + x];
}

fn search_pixel(box: Target, x: u32, y: u32) -> f32 {
    return frame[box.search_start + y * sizes.stride + x];
}

fn first_offset() -> u32 {
    return job.first_slot;
}

fn end_offset() -> u32 {
    return job.end_slot;
}

fn candidate_scale(mean: f32, squares: f32) -> f32 {
    return inverse_norm(mean, squares, job.levels.x);
}

fn store_score(box: Target, offset: u32, score: f32) {
    if offset < SPAN * SPAN {
        surfaces[(box.number * sizes.legs + job.leg) * SPAN * SPAN + offset] = score;
    }
}

var<private> loop_turns_taken: u32;

// A call of it is put at the top of each of the kernel's loops.
fn has_looped_too_long() -> bool {
    loop_turns_taken++;
    if loop_turns_taken > MOST_LOOP_TURNS {
        overrun[0] = 1u;
        return true;
    }
    return false;
}
