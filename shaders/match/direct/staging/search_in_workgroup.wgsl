// The search box is copied to workgroup memory first.

var<workgroup> search_tile: array<Legs, SEARCH_ROOM>;

fn stage_search(item: u32, lane: u32) {
    let side = searched_side();
    for (var n = lane; n < side * side; n += LANES) {
        search_tile[n] = frame_pixels(search_start_of(item) + n / side * sizes.stride + n % side);
    }
    workgroupBarrier();
}

fn search_pixels(at: vec2u) -> Legs {
    return search_tile[at.y * searched_side() + at.x];
}
