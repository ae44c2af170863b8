// The highest local maxima of a surface, one after another. A workgroup takes a task.

// A peak is its score, and its place in row order.
const NO_PEAK = vec2f(UNSCORED, 0.0);
const ABOVE_ALL = vec2f(-UNSCORED, 0.0);

var<workgroup> offered: array<vec2f, LANES>;
var<private> surface: u32;

fn beats(a: vec2f, b: vec2f) -> bool {
    return a.x > b.x || (a.x == b.x && a.y < b.y);
}

// The `nth` of the nine scores round a place.
fn near(place: u32, nth: u32) -> f32 {
    let at = vec2u(place % sizes.span + nth % 3u, place / sizes.span + nth / 3u) - 1u;
    if any(at >= vec2u(sizes.span)) {
        return UNSCORED;
    }
    return surfaces[surface + at.y * sizes.span + at.x];
}

// Of equal neighbours, the first in row order is the maximum.
fn is_maximum(place: u32, score: f32) -> bool {
    let earlier = max(max(near(place, 0u), near(place, 1u)), max(near(place, 2u), near(place, 3u)));
    let later = max(max(near(place, 5u), near(place, 6u)), max(near(place, 7u), near(place, 8u)));
    return score > earlier && score >= later;
}

// Every lane of the workgroup must call it.
fn highest_under(ceiling: vec2f, lane: u32) -> vec2f {
    var best = NO_PEAK;
    for (var place = lane; place < sizes.span * sizes.span; place += LANES) {
        let peak = vec2f(surfaces[surface + place], f32(place));
        if peak.x > best.x && beats(ceiling, peak) && is_maximum(place, peak.x) {
            best = peak;
        }
    }
    workgroupBarrier();
    offered[lane] = best;
    for (var half = LANES / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if lane < half && beats(offered[lane + half], offered[lane]) {
            offered[lane] = offered[lane + half];
        }
    }
    workgroupBarrier();
    return offered[0];
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let item = min(group_number(it.group, it.groups), job.count - 1u);
    let record = item * (AROUND + 2u * job.candidates);
    surface = item * sizes.span * sizes.span;
    var peak = ABOVE_ALL;
    for (var nth = 0u; nth < job.candidates; nth++) {
        peak = highest_under(peak, it.lane);
        if nth == 0u && it.lane < AROUND {
            records[record + it.lane] = near(u32(peak.y), it.lane);
        }
        if it.lane == 0u {
            records[record + AROUND + 2u * nth] = peak.x;
            records[record + AROUND + 2u * nth + 1u] = peak.y;
        }
    }
}
