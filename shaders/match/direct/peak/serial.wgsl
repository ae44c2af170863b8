// One thread walks each stored surface from end to end.

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let number = group_number(it.group, it.groups) * LANES + it.lane;
    if number >= job.columns * job.rows * sizes.legs {
        return;
    }
    var best = NO_PEAK;
    for (var index = 0u; index < offset_count(); index++) {
        let score = surfaces[number * offset_count() + index];
        if score > best.score {
            best = Peak(score, index);
        }
    }
    bests[number] = best;
}
