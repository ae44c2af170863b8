// Describes each target's surface: its best peak, the scores around that, and the runner-up.
//
// A team of lanes takes a target and scores a strip of rows at a time into workgroup memory, inside a border
// of unscored offsets. The file before this one says where scores come from: it gives `open_target`,
// `score_at` and `best_peak`.

var<workgroup> strips: array<f32, TEAMS * STRIP_ROOM>;

// The two highest local maxima that this lane has met.
var<private> first: Peak;
var<private> second: Peak;
// The highest that any of this lane's scores could be without rounding error.
var<private> highest_possible: f32;

// One border column serves the rows on both sides of it.
fn strip_index(team: u32, row: u32, column: u32) -> u32 {
    return team * STRIP_ROOM + row * (sizes.span + 1u) + column;
}

fn draw_border(team: u32, rank: u32) {
    for (var column = rank; column <= sizes.span + 1u; column += TEAM) {
        strips[strip_index(team, 0u, column)] = UNSCORED;
        strips[strip_index(team, sizes.strip_rows + 1u, column)] = UNSCORED;
    }
    for (var row = rank; row < sizes.strip_rows; row += TEAM) {
        strips[strip_index(team, row + 1u, 0u)] = UNSCORED;
    }
}

// A lane takes a run of rows in one column, so that neighbouring lanes read neighbouring values.
fn score_strip(team: u32, rank: u32, top: u32) {
    for (var run = rank; run < sizes.runs * sizes.span; run += TEAM) {
        let dx = run % sizes.span;
        let first_row = min(run / sizes.span * sizes.run_rows, sizes.strip_rows - sizes.run_rows);
        for (var n = 0u; n < sizes.run_rows; n++) {
            let scored = score_at(dx, top + first_row + n);
            strips[strip_index(team, first_row + n + 1u, dx + 1u)] = scored.x;
            highest_possible = max(highest_possible, scored.x + scored.y);
        }
    }
}

fn three_at(index: u32) -> vec3f {
    return vec3f(strips[index], strips[index + 1u], strips[index + 2u]);
}

fn highest_of(three: vec3f) -> f32 {
    return max(max(three.x, three.y), three.z);
}

// Finds the local maxima whose row of offsets lies in `owned`. Of equal neighbours, the first counts.
fn find_maxima(team: u32, rank: u32, top: u32, owned: vec2u) {
    for (var run = rank; run < sizes.runs * sizes.span; run += TEAM) {
        let dx = run % sizes.span;
        let own_row = run / sizes.span * sizes.run_rows;
        let first_row = min(own_row, sizes.strip_rows - sizes.run_rows);
        var above = highest_of(three_at(strip_index(team, first_row, dx)));
        var here = three_at(strip_index(team, first_row + 1u, dx));
        for (var n = 0u; n < sizes.run_rows; n++) {
            let below = three_at(strip_index(team, first_row + n + 2u, dx));
            if here.y > max(above, here.x) && here.y >= max(here.z, highest_of(below)) && here.y >= second.score {
                let dy = top + first_row + n;
                if dy >= max(owned.x, top + own_row) && dy < owned.y {
                    note_maximum(Peak(here.y, dy * sizes.span + dx));
                }
            }
            above = highest_of(here);
            here = below;
        }
    }
}

fn note_maximum(peak: Peak) {
    if beats(peak, first) {
        second = first;
        first = peak;
    } else {
        second = higher(peak, second);
    }
}

// The layout is that of `Record` on the host. Each of the first ten lanes looks at one offset.
fn write_record(item: u32, rank: u32, moments: vec2f, best: Peak, runner_up: Peak, doubt: f32) {
    let record = item * RECORD_WORDS;
    let index = select(best.index, runner_up.index, rank == 9u);
    let shift = select(vec2u(rank % 3u, rank / 3u), vec2u(1u), rank == 9u);
    let at = vec2u(index % sizes.span, index / sizes.span) + shift - 1u;
    var scored = vec2f(UNSCORED, 0.0);
    if index != NO_PEAK.index && all(at < vec2u(sizes.span)) {
        scored = score_at(at.x, at.y);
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
    let team = min(it.lane / TEAM, TEAMS - 1u);
    let rank = it.lane - team * TEAM;
    let wanted = group_number(it.group, it.groups) * TEAMS + team;
    let item = min(wanted, job.columns * job.rows - 1u);
    let is_member = rank < TEAM && wanted == item;
    let moments = open_target(item);
    let is_searching = is_member && inverse_norm(moments.x, moments.y, job.middle_level) > 0.0;

    first = NO_PEAK;
    second = NO_PEAK;
    highest_possible = UNSCORED;
    if is_searching {
        draw_border(team, rank);
    }
    clear_ballots(it.lane);
    // Strips overlap by two rows, so that every row is seen once between its neighbours.
    for (var strip = 0u; strip < sizes.strips; strip++) {
        let start = strip * sizes.strip_advance;
        let top = min(start, sizes.span - sizes.strip_rows);
        let end = select(start + sizes.strip_rows - 1u, sizes.span, strip + 1u == sizes.strips);
        if is_searching {
            score_strip(team, rank, top);
        }
        workgroupBarrier();
        if is_searching {
            find_maxima(team, rank, top, vec2u(select(start + 1u, 0u, strip == 0u), end));
        }
        workgroupBarrier();
    }

    atomicMax(&ballots[3u * team + 2u].score, ordered_bits(highest_possible));
    let best = best_peak(3u * team, item, first);
    if first.index == best.index {
        first = second;
    }
    let runner_up = elect(3u * team + 1u, first);
    if is_member && rank < 10u {
        let doubt = score_of_bits(atomicLoad(&ballots[3u * team + 2u].score)) - best.score;
        write_record(item, rank, moments, best, runner_up, doubt);
    }
}
