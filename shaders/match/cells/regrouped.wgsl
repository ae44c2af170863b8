// `correlate` with 9 multiplications in place of 16.
//
// Two columns a, b of a piece meet three searched columns p, q, r at two neighbouring dx:
//     a p + b q = (a + b) q + a (p - q)
//     a q + b r = (a + b) q + b (r - q)
// That is three products for four, and no sum takes in a pixel from outside its own window. Applied twice, it
// turns four dx into three rounds of three sweeps. A workgroup stages each round's sums and differences once for a
// block of pieces, and a lane owns four dx and TILE quads of dy.

// Loops around a sweep start at `job.first_slot`, which is zero, so that the compiler cannot unroll them: copies of
// the sweep would overflow the instruction cache.

// For each of a round's sweeps, one entry to four columns.
var<workgroup> staged_frame: array<vec4f, 3u * FRAME_ENTRIES>;
var<workgroup> staged_pieces: array<vec4f, 3u * PIECE_ENTRIES>;

const COLUMN_QUADS = sizes.chunks * QUADS;
const FOURS = sizes.piece_width / 4u;
const BLOCK = vec2u(sizes.block_columns, sizes.block_rows);
const WORKING_LANES = BLOCK.x * BLOCK.y * sizes.tiles * sizes.lanes_across;
// The entries of the frame that one piece reads.
const PIECE_REACH = vec2u(sizes.reach_fours, sizes.reach_quads);

fn stage_frame(lane: u32, first: vec2u, round: u32) {
    let corner = job.origin + first * sizes.step;
    let last = (min(vec2u(job.columns, job.rows) - first, BLOCK) - 1u) * (sizes.step / 4u) + PIECE_REACH - 1u;
    for (var turn = 0u; turn < (FRAME_ENTRIES + LANES - 1u) / LANES; turn++) {
        // Spare lanes repeat the last entry, since a branch would keep the turns' loads from overlapping.
        let entry = min(turn * LANES + lane, FRAME_ENTRIES - 1u);
        let place = min(vec2u(entry % FRAME_PITCH, entry / FRAME_PITCH), last);
        let at = (corner.y / 4u + place.y) * sizes.stride + corner.x + 4u * place.x;
        var columns = array(frame[at + 1u], frame[at + 3u], frame[at + 5u]);
        if round > 0u {
            for (var n = 0u; n < 3u; n++) {
                columns[n] = frame[at + 2u * (round - 1u + n)] - columns[n];
            }
        }
        staged_frame[entry] = columns[1];
        staged_frame[entry + FRAME_ENTRIES] = columns[0] - columns[1];
        staged_frame[entry + 2u * FRAME_ENTRIES] = columns[2] - columns[1];
    }
}

fn stage_pieces(lane: u32, first: vec2u, round: u32) {
    for (var turn = 0u; turn < (PIECE_ENTRIES + LANES - 1u) / LANES; turn++) {
        let entry = min(turn * LANES + lane, PIECE_ENTRIES - 1u);
        let nth = entry / (FOURS * COLUMN_QUADS);
        let place = min(first + vec2u(nth % BLOCK.x, nth / BLOCK.x), vec2u(job.columns, job.rows) - 1u);
        let column = (place.y * job.columns + place.x) * sizes.piece_width + entry / COLUMN_QUADS % FOURS * 4u;
        let at = sizes.first_quad + (column + round / 2u) * COLUMN_QUADS + entry % COLUMN_QUADS;
        var columns = array(centred[at], centred[at + 2u * COLUMN_QUADS]);
        if round == 0u {
            columns[0] += centred[at + COLUMN_QUADS];
            columns[1] += centred[at + 3u * COLUMN_QUADS];
        }
        staged_pieces[entry] = columns[0] + columns[1];
        staged_pieces[entry + PIECE_ENTRIES] = columns[0];
        staged_pieces[entry + 2u * PIECE_ENTRIES] = columns[1];
    }
}

fn sweep(in_frame: u32, in_pieces: u32) -> Sums {
    var sums = Sums();
    for (var chunk = select(0u, job.first_slot, sizes.chunks > 1u); chunk < sizes.chunks; chunk++) {
        for (var x = 0u; x < FOURS; x++) {
            for (var quad = 0u; quad < QUADS; quad++) {
                hold_wanted(quad, staged_pieces[in_pieces + x * COLUMN_QUADS + chunk * QUADS + quad]);
            }
            for (var quad = 0u; quad < SEARCHED_QUADS; quad++) {
                hold_searched(quad, staged_frame[in_frame + (chunk * QUADS + quad) * FRAME_PITCH + x]);
            }
            add_products(&sums);
        }
    }
    return sums;
}

fn plus(a: Sums, b: Sums) -> Sums {
    var sums = a;
    for (var quad = 0u; quad < TILE; quad++) {
        sums[quad] += b[quad];
    }
    return sums;
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let first = tile_corner(it, BLOCK);
    if first.y >= job.rows {
        return;
    }
    let four = it.lane % sizes.lanes_across;
    let first_quad = it.lane / sizes.lanes_across % sizes.tiles * TILE;
    let nth = it.lane / (sizes.lanes_across * sizes.tiles);
    let in_block = vec2u(nth % BLOCK.x, nth / BLOCK.x);
    let place = first + in_block;
    // Lanes that the block leaves over only help to stage it.
    let is_spare = LANES > WORKING_LANES && it.lane >= WORKING_LANES;
    let is_working = all(place < vec2u(job.columns, job.rows));
    let start = in_block * (sizes.step / 4u) + vec2u(four, first_quad);

    // The first round is staged before any sums exist, so its loads have every register.
    stage_frame(it.lane, first, 0u);
    stage_pieces(it.lane, first, 0u);
    // What the first round gives to the first two dx and to the last two, and what a round's first sweep gives to its others.
    var first_two = Sums();
    var last_two = Sums();
    var common_part = Sums();
    for (var round = job.first_slot; round < 3u; round++) {
        if round > 0u {
            workgroupBarrier();
            stage_frame(it.lane, first, round);
            stage_pieces(it.lane, first, round);
        }
        workgroupBarrier();
        for (var n = select(job.first_slot, 3u, is_spare); n < 3u; n++) {
            let sums = sweep(n * FRAME_ENTRIES + start.y * FRAME_PITCH + start.x, n * PIECE_ENTRIES + nth * FOURS * COLUMN_QUADS);
            if n == 0u {
                common_part = sums;
            } else if round == 0u && n == 1u {
                first_two = plus(common_part, sums);
            } else if round == 0u {
                last_two = plus(common_part, sums);
            } else if is_working && n == 1u {
                store_products(place, 4u * four + round - 1u, first_quad, plus(first_two, plus(common_part, sums)));
            } else if is_working {
                store_products(place, 4u * four + round + 1u, first_quad, plus(last_two, plus(common_part, sums)));
            }
        }
    }
}
