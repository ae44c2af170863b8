// The search box is read from the frame each time.

var<private> search_start: u32;

fn stage_search(item: u32, lane: u32) {
    search_start = search_start_of(item);
}

fn search_pixels(at: vec2u) -> Legs {
    return frame_pixels(search_start + at.y * sizes.stride + at.x);
}
