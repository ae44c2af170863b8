// The mean of each cell and its neighbours, among which those across a boundary count for little.

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let cell = own_cell(it);
    let own = motion[place(cell)];
    let boundary = BOUNDARY * job.scale * f32(job.side);
    var sum = vec3f();
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            let other = motion[place(cell + vec2i(x, y))];
            sum += vec3f(other, 1.0) / (boundary * boundary + dot(other - own, other - own));
        }
    }
    next[place(cell)] = sum.xy / sum.z;
}
