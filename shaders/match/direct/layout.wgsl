// Where the direct schedules keep a target's surfaces and best peaks.

fn surface_number(item: u32, leg: u32) -> u32 {
    return item * sizes.legs + leg;
}

fn offset_count() -> u32 {
    return sizes.span * sizes.span;
}

// The pixels that one search box covers along a side.
fn searched_side() -> u32 {
    return sizes.target_box + sizes.span - 1u;
}

fn start_of(item: u32) -> u32 {
    return corner_of(item).y * sizes.stride + corner_of(item).x;
}

// The job's origin is the first target's; its search box starts up and to the left.
fn search_start_of(item: u32) -> u32 {
    return start_of(item) - sizes.span / 2u * (sizes.stride + 1u);
}

// A private copy is the target and then each leg's search box.
fn copy_length() -> u32 {
    return sizes.target_box * sizes.target_box + sizes.legs * searched_side() * searched_side();
}

// The nth place in a rectangle: neighbouring lanes go along a row, or down a column.
fn in_lane_order(n: u32, side: u32) -> vec2u {
    let place = vec2u(n % side, n / side);
    return select(place, place.yx, DOWN_COLUMNS);
}
