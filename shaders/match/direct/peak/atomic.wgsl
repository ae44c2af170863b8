// Every lane contends for the same two words of workgroup memory.

fn best_of_team(lane: u32, peak: Peak) -> Peak {
    workgroupBarrier();
    clear_ballots(lane);
    return elect(0u, peak);
}
