// The device's rate of moving memory.

struct Job {
    unused: f32,
}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    destination[id.x] = source[id.x];
}
