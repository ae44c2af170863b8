// Probes of the device's own ceilings, for the roofline.

@group(0) @binding(0) var<storage, read> source: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> destination: array<vec4f>;

// 32 multiply-adds a turn, in chains that do not wait for each other.
@compute @workgroup_size(LANES)
fn multiply_add(@builtin(global_invocation_id) id: vec3u) {
    let factor = source[0];
    var sums: array<vec4f, 8>;
    for (var n = 0u; n < 8u; n++) {
        sums[n] = vec4f(f32(id.x), 1.0, 2.0, 3.0) + source[n + 1u];
    }
    for (var turn = 0u; turn < TURNS; turn++) {
        for (var n = 0u; n < 8u; n++) {
            sums[n] = fma(sums[n], factor, vec4f(0.5));
        }
    }
    destination[id.x] = sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
}

@compute @workgroup_size(LANES)
fn copy(@builtin(global_invocation_id) id: vec3u) {
    destination[id.x] = source[id.x];
}
