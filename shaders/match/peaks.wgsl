// Describes each target's surface: its best peak, the scores around that, and the next highest peaks.
//
// A team takes a target, and each lane a column of its surface, which it walks down a quad at a time. Lanes exchange
// only the highest of each three rows, to tell their local maxima. The file before this one says where scores come
// from: it gives `open_target`, `scores_at`, `own_error` and `best_peak`.

// Four rows of one column, which begin `sizes.lead` rows before the first offset.
struct Scores {
    values: vec4f,
    // Bounds on their rounding errors.
    errors: vec4f,
}

// A key is a score in 24 bits above its row in 8, so one comparison ranks by both. This maps UNSCORED to none.
const KEY_GAIN = 0.4;
const KEY_ZERO = 0.55;
const KEY_RANGE = 1.9;

// Two halves, used in turn, so that an exchange takes one barrier.
var<workgroup> exchanged: array<vec4u, 2u * LANES>;

// The highest that any of this lane's scores could be without rounding error.
var<private> highest_possible: f32;
// The keys of the highest local maxima in the column so far, and of the row above the next quad.
var<private> maxima: array<u32, CANDIDATES>;
var<private> above: u32;
// This lane's highest local maxima. Here a peak's index is its dy above its dx, a byte each.
var<private> own_peaks: array<Peak, CANDIDATES>;

// Only the first and the last quad can hold rows outside the surface.
fn keys_at(dx: u32, quad: u32, is_outer: bool) -> vec4u {
    let scores = scores_at(min(dx, sizes.span - 1u), select(quad, min(quad, sizes.quads - 1u), is_outer));
    let dy = 4u * quad + QUAD_ROWS - sizes.lead;
    let is_inside = (dy < vec4u(sizes.span)) | vec4<bool>(!is_outer);
    let possible = select(vec4f(UNSCORED), scores.values + scores.errors, is_inside);
    highest_possible = max(max(highest_possible, max(possible.x, possible.y)), max(possible.z, possible.w));
    // From 2 to 4 a float's top byte never changes, so its other bits rank as it does.
    let ranks = bitcast<vec4u>(2.0 + KEY_RANGE * saturate(scores.values * KEY_GAIN + KEY_ZERO));
    return select(vec4u(), ranks * select(0u, 256u, dx < sizes.span) + (255u - dy), is_inside);
}

fn note_key(key: u32, is_maximum: bool) {
    if is_maximum {
        var entering = key;
        for (var n = 0u; n < CANDIDATES; n++) {
            let kept = maxima[n];
            maxima[n] = max(kept, entering);
            entering = min(kept, entering);
        }
    }
}

// Every lane of the workgroup must call it. Of two neighbouring rows, only the higher can be a maximum.
fn note_quad(lane: u32, quad: u32, keys: vec4u, below: u32) {
    let half = quad % 2u * LANES;
    let pairs = max(keys.xz, keys.yw);
    let of_three = max(pairs.xxyy, vec4u(above, keys.z, keys.y, below));
    above = keys.w;
    exchanged[half + lane] = of_three;
    workgroupBarrier();
    let beside = max(exchanged[half + (lane + LANES - 1u) % LANES], exchanged[half + (lane + 1u) % LANES]);
    let is_maximum = keys >= max(of_three, beside);
    note_key(pairs.x, is_maximum.x | is_maximum.y);
    note_key(pairs.y, is_maximum.z | is_maximum.w);
}

fn walk_column(lane: u32, dx: u32) {
    maxima = array<u32, CANDIDATES>();
    above = 0u;
    let last = max(sizes.quads - 1u, 1u);
    var keys = keys_at(dx, 0u, true);
    for (var quad = 1u; quad < last; quad++) {
        let next = keys_at(dx, quad, false);
        note_quad(lane, quad - 1u, keys, next.x);
        keys = next;
    }
    let next = keys_at(dx, last, true);
    note_quad(lane, last - 1u, keys, next.x);
    note_quad(lane, last, next, 0u);
}

fn peak_of(key: u32, dx: u32) -> Peak {
    if key < 256u {
        return NO_PEAK;
    }
    let rank = bitcast<f32>((key >> 8u) | bitcast<u32>(2.0f));
    return Peak(((rank - 2.0) / KEY_RANGE - KEY_ZERO) / KEY_GAIN, (255u - key % 256u) * 256u + dx);
}

fn offset_of(peak: Peak) -> vec2u {
    return vec2u(peak.index % 256u, peak.index / 256u);
}

// A maximum that ties with an elected one and touches it is the same peak.
fn unless_part_of(best: Peak, peak: Peak) -> Peak {
    if all(offset_of(peak) + 1u - offset_of(best) < vec2u(3u)) {
        return NO_PEAK;
    }
    return peak;
}

const CENTRE_RANK = 4u;
const FIRST_RIVAL_RANK = 9u;

fn place_word(peak: Peak, error: f32) -> u32 {
    return peak.index | (u32(error + own_error() > MAX_DOUBT) << 16u);
}

// The layout is that of `Head` and `Rival` on the host. Nine lanes look at the offsets round the best, and each of
// the next at a rival.
fn write_record(item: u32, rank: u32, moments: vec2f, best: Peak, rival: Peak, doubt: f32) {
    let record = item * RECORD_WORDS;
    let is_rival = rank >= FIRST_RIVAL_RANK;
    let at = select(offset_of(best) + vec2u(rank % 3u, rank / 3u) - 1u, offset_of(rival), is_rival);
    var scored = vec2f(UNSCORED, 0.0);
    // NO_PEAK and its neighbours lie outside even the widest surface.
    if all(at < vec2u(sizes.span)) {
        let row = at.y + sizes.lead;
        let scores = scores_at(at.x, row / 4u);
        scored = vec2f(row_of(scores.values, row), row_of(scores.errors, row));
    }
    let word = record + select(rank, 12u + 2u * (rank - FIRST_RIVAL_RANK), is_rival);
    records[word] = bitcast<u32>(scored.x);
    if is_rival {
        records[word + 1u] = place_word(rival, scored.y);
    } else if rank == CENTRE_RANK {
        records[record + 9u] = place_word(best, doubt);
        records[record + 10u] = bitcast<u32>(moments.x);
        records[record + 11u] = bitcast<u32>(moments.y);
    }
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    // Teams take a block of targets, which read much the same memory. Lanes left over only keep the barriers company.
    let block = vec2u(sizes.teams_across, sizes.teams_down);
    let team = min(it.lane / sizes.team, block.x * block.y - 1u);
    let rank = it.lane - team * sizes.team;
    let wanted = tile_corner(it, block) + vec2u(team % block.x, team / block.x);
    let place = min(wanted, vec2u(job.columns, job.rows) - 1u);
    let item = place.y * job.columns + place.x;
    let moments = open_target(place);

    highest_possible = UNSCORED;
    clear_ballots(it.lane);
    // A team's last lane is a border.
    walk_column(it.lane, rank);
    for (var n = 0u; n < CANDIDATES; n++) {
        own_peaks[n] = peak_of(maxima[n], rank);
    }

    // The team has a ballot for each candidate, and then one for the highest that any score could be.
    let ballot = team * (CANDIDATES + 1u);
    let best = best_peak(ballot, item, own_peaks[0]);
    if highest_possible >= best.score {
        atomicMax(&ballots[ballot + CANDIDATES].score, ordered_bits(highest_possible));
    }
    var elected = best;
    var rival = NO_PEAK;
    for (var nth = 1u; nth < CANDIDATES; nth++) {
        var offered = NO_PEAK;
        for (var n = 0u; n < CANDIDATES; n++) {
            own_peaks[n] = unless_part_of(elected, own_peaks[n]);
            offered = higher(offered, own_peaks[n]);
        }
        elected = elect(ballot + nth, offered);
        if rank + 1u == FIRST_RIVAL_RANK + nth {
            rival = elected;
        }
    }
    if all(wanted == place) && rank + 1u < FIRST_RIVAL_RANK + CANDIDATES {
        let doubt = score_of_bits(atomicLoad(&ballots[ballot + CANDIDATES].score)) - best.score;
        write_record(item, rank, moments, best, rival, doubt);
    }
}
