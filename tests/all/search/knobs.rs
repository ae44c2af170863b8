//! The knobs of the direct mappings, in every pairing.

use super::*;

/// Every legal combination of the direct mappings' knobs.
pub fn direct_schedules() -> Vec<([usize; 9], Schedule)> {
    const COUNTS: [usize; 9] = [3, 4, 5, 2, 2, 2, 2, 2, 2];
    let combination = |mut n: usize| {
        let picks = COUNTS.map(|count| (n % count, n /= count).0);
        let schedule = Schedule {
            mapping: [Mapping::Threads, Mapping::Lanes, Mapping::Workers][picks[0]],
            staging: [Staging::None, Staging::Target, Staging::Both, Staging::Private][picks[1]],
            peak: [
                PeakSearch::OnePass,
                PeakSearch::TwoPass,
                PeakSearch::Atomic,
                PeakSearch::Serial,
                PeakSearch::Host,
            ][picks[2]],
            collapse: picks[3] == 0,
            lane_order: [LaneOrder::Rows, LaneOrder::Columns][picks[4]],
            legs: [Legs::Apart, Legs::Fused][picks[5]],
            sizes: [Sizes::Baked, Sizes::RunTime][picks[6]],
            residency: [Residency::Keep, Residency::Upload][picks[7]],
            checks: picks[8] == 1,
            vector_length: Some(48),
            workers: 3,
            ..Schedule::default()
        };
        (picks, schedule)
    };
    let is_legal = |(_, schedule): &(_, Schedule)| {
        schedule.mapping != Mapping::Threads
            || !(matches!(schedule.staging, Staging::Target | Staging::Both) || schedule.peak == PeakSearch::Atomic)
    };
    (0..COUNTS.iter().product()).map(combination).filter(is_legal).collect()
}

#[test]
fn every_pair_of_knob_values_agrees() {
    let pairs = |picks: [usize; 9]| (0..9).flat_map(move |a| (0..a).map(move |b| (a, picks[a], b, picks[b])));
    let (all, mut chosen) = (direct_schedules(), Vec::new());
    let mut uncovered: std::collections::HashSet<_> = all.iter().flat_map(|(picks, _)| pairs(*picks)).collect();
    while !uncovered.is_empty() {
        let (picks, schedule) = all
            .iter()
            .max_by_key(|(picks, _)| pairs(*picks).filter(|pair| uncovered.contains(pair)).count())
            .unwrap();
        pairs(*picks).for_each(|pair| _ = uncovered.remove(&pair));
        chosen.push(*schedule);
    }
    assert_engines_agree(
        &mut Gpu::open_best().unwrap(),
        &search(&awkward([44, 37]), [9, 20, 7]),
        &chosen,
    );
}
