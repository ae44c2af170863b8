// The best of a team's peaks by a tree of (score, index) pairs. Every lane of the workgroup must call it.

var<workgroup> contenders: array<Peak, LANES>;

fn best_of_team(lane: u32, mine: Peak) -> Peak {
    let rank = lane % TEAM;
    workgroupBarrier();
    contenders[lane] = mine;
    for (var left = TEAM; left > 1u; left = (left + 1u) / 2u) {
        workgroupBarrier();
        let half = (left + 1u) / 2u;
        if rank + half < left {
            contenders[lane] = higher(contenders[lane], contenders[lane + half]);
        }
    }
    workgroupBarrier();
    return contenders[lane - rank];
}
