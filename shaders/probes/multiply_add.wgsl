// The device's rate of arithmetic: 32 multiply-adds a turn, in chains that do not wait for each other.

struct Job {
    factor: f32,
}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let factor = vec4f(job.factor);
    var sums: array<vec4f, 8>;
    for (var n = 0u; n < 8u; n++) {
        sums[n] = vec4f((vec4u(0u, 1u, 2u, 3u) + 4u * n) ^ vec4u(id.x));
    }
    for (var turn = 0u; turn < TURNS; turn++) {
        for (var n = 0u; n < 8u; n++) {
            sums[n] = fma(sums[n], factor, vec4f(0.5));
        }
    }
    destination[id.x] = sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
}
