// Both boxes are read from the target's own slice of scratch memory, which `copy` filled.

var<private> target_copy: u32;
var<private> search_copy: u32;

fn stage_target(item: u32, lane: u32) {
    target_copy = item * copy_length();
}

fn stage_search(item: u32, lane: u32) {
    search_copy = item * copy_length() + sizes.target_box * sizes.target_box + job.leg * searched_side() * searched_side();
}

fn target_pixel(at: vec2u) -> f32 {
    return copies[target_copy + at.y * sizes.target_box + at.x];
}

fn search_pixels(at: vec2u) -> Legs {
    let first = search_copy + at.y * searched_side() + at.x;
    return legs_from(copies[first], copies[first + (LEGS_AT_ONCE - 1u) * searched_side() * searched_side()]);
}
