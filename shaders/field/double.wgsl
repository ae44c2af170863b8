// The motion on cells half as wide.

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let cell = own_cell(it);
    next[place(cell)] = motion_at(cell, (job.cells + 1u) / 2u, 2u);
}
