// A workgroup takes a target, each row of it (a worker) takes offsets, and the worker's lanes share the box's
// pixels. Every offset then costs two sums across lanes.

var<workgroup> partial_sums: array<vec4f, LANES>;

fn sum_over_worker(lane: u32, partial: vec4f) -> vec4f {
    let rank = lane % VECTOR_LENGTH;
    workgroupBarrier();
    partial_sums[lane] = partial;
    for (var left = VECTOR_LENGTH; left > 1u; left = (left + 1u) / 2u) {
        workgroupBarrier();
        let half = (left + 1u) / 2u;
        if rank + half < left {
            partial_sums[lane] += partial_sums[lane + half];
        }
    }
    workgroupBarrier();
    return partial_sums[lane - rank];
}

@compute @workgroup_size(VECTOR_LENGTH, LANES / VECTOR_LENGTH)
fn main(it: Invocation) {
    let wanted = group_number(it.group, it.groups);
    let item = min(wanted, job.columns * job.rows - 1u);
    let target_mean = begin_target(item, it.lane);
    let rank = it.lane % VECTOR_LENGTH;
    let area = sizes.target_box * sizes.target_box;

    for (var turn = job.first_slot; turn < job.end_slot; turn += LANES / VECTOR_LENGTH) {
        let slot = turn + it.lane / VECTOR_LENGTH;
        let offset = min(offset_in(slot), vec2u(sizes.span - 1u));
        let first = vec2f(search_pixels(offset));
        var sum = vec2f();
        for (var n = rank; n < area; n += VECTOR_LENGTH) {
            sum += vec2f(search_pixels(offset + in_lane_order(n, sizes.target_box))) - first;
        }
        let mean = first + sum_over_worker(it.lane, vec4f(sum, 0.0, 0.0)).xy / f32(area);

        var sums = vec4f();
        for (var n = rank; n < area; n += VECTOR_LENGTH) {
            let pixel = in_lane_order(n, sizes.target_box);
            let difference = vec2f(search_pixels(offset + pixel)) - mean;
            sums += vec4f(difference * difference, difference * (target_pixel(pixel) - target_mean));
        }
        sums = sum_over_worker(it.lane, sums);
        let is_real = wanted == item && slot < job.end_slot && all(offset == offset_in(slot));
        if is_real && rank == 0u && target_inverse_norm > 0.0 {
            record_score(item, offset, mean, sums.xy, sums.zw);
        }
    }
    finish_target(item, it.lane, wanted == item);
}
