// Gives every target a private copy of its box and search boxes, as a `private` clause on the arrays would.

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let item = group_number(it.group, it.groups);
    if item >= job.columns * job.rows {
        return;
    }
    let area = sizes.target_box * sizes.target_box;
    let side = searched_side();
    let copy = item * copy_length();
    for (var n = it.lane; n < area; n += LANES) {
        copies[copy + n] = middle[start_of(item) + n / sizes.target_box * sizes.stride + n % sizes.target_box];
    }
    for (var n = it.lane; n < side * side; n += LANES) {
        copies[copy + area + job.leg * side * side + n] = frame[search_start_of(item) + n / side * sizes.stride + n % side];
    }
}
