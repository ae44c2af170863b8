// The best of a team's peaks by atomics: the highest score, a barrier, then the first offset that has it.
// Every lane of the workgroup must call these together.

struct Ballot {
    score: atomic<u32>,
    index: atomic<u32>,
}

var<workgroup> ballots: array<Ballot, BALLOTS>;

fn clear_ballots(lane: u32) {
    if lane < BALLOTS {
        atomicStore(&ballots[lane].score, ordered_bits(UNSCORED));
        atomicStore(&ballots[lane].index, NO_PEAK.index);
    }
    workgroupBarrier();
}

fn elect(ballot: u32, mine: Peak) -> Peak {
    // Votes queue up for the one word, so a lane with no peak keeps out of it.
    if mine.score > UNSCORED {
        atomicMax(&ballots[ballot].score, ordered_bits(mine.score));
    }
    workgroupBarrier();
    let highest = score_of_bits(atomicLoad(&ballots[ballot].score));
    if mine.score == highest && highest > UNSCORED {
        atomicMin(&ballots[ballot].index, mine.index);
    }
    workgroupBarrier();
    return Peak(highest, atomicLoad(&ballots[ballot].index));
}
