// Marks every score as not yet written, a workgroup to a target.

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let count = sizes.legs * sizes.span * sizes.span;
    for (var n = it.lane; n < count; n += LANES) {
        surfaces[it.group.x * count + n] = NOT_WRITTEN;
    }
    if it.group.x == 0u && it.lane == 0u {
        overrun[0] = 0u;
    }
}
