// Describes each target's surface: its best peak, the scores around that, and the runner-up.
//
// A team takes a target, and each lane a column of its surface, which it walks down HELD quads at a time in
// registers. Lanes exchange only the highest of each three rows, to tell their local maxima. The file before
// this one says where scores come from: it gives `open_target`, `scores_at`, `own_error` and `best_peak`.

// Four rows of one column, which begin `sizes.lead` rows before the first offset.
struct Scores {
    values: vec4f,
    // Bounds on their rounding errors.
    errors: vec4f,
}

var<workgroup> exchanged: array<vec4f, HELD * LANES>;

// The highest that any of this lane's scores could be without rounding error.
var<private> highest_possible: vec4f;
// This lane's two highest local maxima.
var<private> first: Peak;
var<private> second: Peak;

// Outside the surface there are no scores.
fn bordered(dx: u32, quad: u32) -> vec4f {
    if quad >= sizes.quads {
        return vec4f(UNSCORED);
    }
    let scores = scores_at(min(dx, sizes.span - 1u), quad);
    let dy = 4u * quad + vec4u(0u, 1u, 2u, 3u) - sizes.lead;
    let is_inside = (dy < vec4u(sizes.span)) & vec4<bool>(dx < sizes.span);
    highest_possible = select(highest_possible, max(highest_possible, scores.values + scores.errors), is_inside);
    return select(vec4f(UNSCORED), scores.values, is_inside);
}

// Rows come in order, so of equal scores the first stays ahead.
fn note_row(two: ptr<function, array<Peak, 2>>, score: f32, highest_around: f32, row: u32) {
    let peak = select(UNSCORED, score, score >= highest_around);
    let best = (*two)[0];
    let next = (*two)[1];
    let next_row = select(select(next.index, row, peak > next.score), best.index, peak > best.score);
    (*two)[1] = Peak(max(next.score, min(best.score, peak)), next_row);
    (*two)[0] = Peak(max(best.score, peak), select(best.index, row, peak > best.score));
}

// The two highest local maxima of a column, with their rows. Every lane of the workgroup must call it.
fn walk_column(lane: u32, dx: u32) -> array<Peak, 2> {
    var two = array(NO_PEAK, NO_PEAK);
    var above = UNSCORED;
    var held: array<vec4f, HELD + 1u>;
    held[HELD] = bordered(dx, 0u);
    for (var top = 0u; top < sizes.quads; top += HELD) {
        held[0] = held[HELD];
        for (var n = 1u; n <= HELD; n++) {
            held[n] = bordered(dx, top + n);
        }
        var of_three: array<vec4f, HELD>;
        workgroupBarrier();
        for (var n = 0u; n < HELD; n++) {
            of_three[n] = max(held[n], max(vec4f(above, held[n].xyz), vec4f(held[n].yzw, held[n + 1u].x)));
            exchanged[n * LANES + lane] = of_three[n];
            above = held[n].w;
        }
        workgroupBarrier();
        for (var n = 0u; n < HELD; n++) {
            let left = exchanged[n * LANES + (lane + LANES - 1u) % LANES];
            let of_nine = max(of_three[n], max(left, exchanged[n * LANES + (lane + 1u) % LANES]));
            let row = 4u * (top + n);
            note_row(&two, held[n].x, of_nine.x, row);
            note_row(&two, held[n].y, of_nine.y, row + 1u);
            note_row(&two, held[n].z, of_nine.z, row + 2u);
            note_row(&two, held[n].w, of_nine.w, row + 3u);
        }
    }
    return two;
}

fn note_maximum(in_column: Peak, dx: u32) {
    if in_column.score > UNSCORED {
        let peak = Peak(in_column.score, (in_column.index - sizes.lead) * sizes.span + dx);
        second = higher(peak, second);
        if beats(peak, first) {
            second = first;
            first = peak;
        }
    }
}

fn offset_of(index: u32) -> vec2u {
    return vec2u(index % sizes.span, index / sizes.span);
}

// A maximum that ties with the best and touches it is the same peak.
fn unless_part_of(best: Peak, peak: Peak) -> Peak {
    if all(offset_of(peak.index) + 1u - offset_of(best.index) < vec2u(3u)) {
        return NO_PEAK;
    }
    return peak;
}

// The layout is that of `Record` on the host. Each of the first ten lanes looks at one offset.
fn write_record(item: u32, rank: u32, moments: vec2f, best: Peak, runner_up: Peak, doubt: f32) {
    let record = item * RECORD_WORDS;
    let index = select(best.index, runner_up.index, rank == 9u);
    let at = offset_of(index) + select(vec2u(rank % 3u, rank / 3u), vec2u(1u), rank == 9u) - 1u;
    var scored = vec2f(UNSCORED, 0.0);
    if index != NO_PEAK.index && all(at < vec2u(sizes.span)) {
        let row = at.y + sizes.lead;
        let scores = scores_at(at.x, row / 4u);
        scored = vec2f(scores.values[row % 4u], scores.errors[row % 4u]);
    }
    records[record + rank] = bitcast<u32>(select(scored.x, best.score, rank == 4u));
    if rank == 9u {
        records[record + 10u] = best.index | (runner_up.index << 16u);
        records[record + 11u] = bitcast<u32>(max(doubt, scored.y) + own_error());
        records[record + 12u] = bitcast<u32>(moments.x);
        records[record + 13u] = bitcast<u32>(moments.y);
    }
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    // Lanes left over from whole teams only keep the barriers company.
    let teams = LANES / sizes.team;
    let team = min(it.lane / sizes.team, teams - 1u);
    let rank = it.lane - team * sizes.team;
    let wanted = group_number(it.group, it.groups) * teams + team;
    let item = min(wanted, job.columns * job.rows - 1u);
    let moments = open_target(item);

    first = NO_PEAK;
    second = NO_PEAK;
    highest_possible = vec4f(UNSCORED);
    clear_ballots(it.lane);
    // A team's first lane is a border. A surface wider than the team takes passes that overlap by two columns.
    for (var turn = 0u; turn < sizes.passes; turn++) {
        let dx = turn * (sizes.team - 2u) + rank - 1u;
        let two = walk_column(it.lane, dx);
        if sizes.passes == 1u || (rank > 0u && rank + 1u < sizes.team) {
            note_maximum(two[0], dx);
            note_maximum(two[1], dx);
        }
    }

    let best = best_peak(3u * team, item, first);
    let highest = max(highest_possible.xy, highest_possible.zw);
    if max(highest.x, highest.y) >= best.score {
        atomicMax(&ballots[3u * team + 2u].score, ordered_bits(max(highest.x, highest.y)));
    }
    let runner_up = elect(3u * team + 1u, higher(unless_part_of(best, first), unless_part_of(best, second)));
    if wanted == item && rank < 10u {
        let doubt = score_of_bits(atomicLoad(&ballots[3u * team + 2u].score)) - best.score;
        write_record(item, rank, moments, best, runner_up, doubt);
    }
}
