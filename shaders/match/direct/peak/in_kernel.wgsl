// The best peak is found by the kernel that scores, with the `best_of_team` that comes before this file.

fn finish_target(item: u32, lane: u32, is_real: bool) {
    for (var leg = 0u; leg < LEGS_AT_ONCE; leg++) {
        var best = best_of_team(lane, mine[leg]);
        if is_real && lane % TEAM == 0u {
            let number = surface_number(item, job.leg + leg);
            if job.first_slot > 0u {
                best = higher(best, bests[number]);
            }
            bests[number] = best;
        }
    }
}
