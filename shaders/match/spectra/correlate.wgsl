// Multiplies a target's spectra by its strip's, sums them down the box for each dy, and transforms the sums back
// into rows of products. A share is TILE quads of one target's dy. A lane owns one frequency of one share.

const TILE_ROWS = 4u * TILE;
const SHARES = LINES / TILE;
// A sum may grow and shrink again on its way down the box, and it rounds as its largest value does.
const ROWS_A_LOOK = 12u;

// The bits of each share's largest pixel, and of its largest sum, by which its rounding errors are judged.
var<workgroup> largest_bits: array<atomic<u32>, 2u * SHARES>;

var<private> first_share: u32;
var<private> sink: u32;
var<private> sums: array<vec2f, TILE_ROWS>;
var<private> largest_sum: f32;
var<private> wanted_rows: array<vec2f, CHUNK>;
var<private> searched_rows: array<vec2f, TILE_ROWS + CHUNK - 1u>;

struct Share {
    place: vec2u,
    item: u32,
    first_quad: u32,
    is_real: bool,
}

// Shares go down a column of targets, since those read the same strip.
fn nth_share(in_group: u32) -> Share {
    let nth = (first_share + in_group) / sizes.tiles;
    let place = vec2u(min(nth / job.rows, job.columns - 1u), nth % job.rows);
    let first_quad = (first_share + in_group) % sizes.tiles * TILE;
    return Share(place, place.y * job.columns + place.x, first_quad, nth < job.columns * job.rows && in_group < SHARES);
}

// A few dy stand for the rest.
fn look_at_sums() {
    let largest = max(max(abs(sums[0u]), abs(sums[TILE_ROWS / 2u])), abs(sums[TILE_ROWS - 1u]));
    largest_sum = max(largest_sum, max(largest.x, largest.y));
}

fn add_chunk(in_wanted: u32, in_strip: u32) {
    for (var y = 0u; y < CHUNK; y++) {
        wanted_rows[y] = wanted[in_wanted + y * POINTS];
    }
    for (var y = 0u; y < TILE_ROWS + CHUNK - 1u; y++) {
        searched_rows[y] = strips[in_strip + y * POINTS];
    }
    for (var y = 0u; y < CHUNK; y++) {
        let own = wanted_rows[y];
        for (var dy = 0u; dy < TILE_ROWS; dy++) {
            let met = searched_rows[y + dy];
            sums[dy] = fma(vec2f(own.y, -own.x), met.yy, fma(own, met.xx, sums[dy]));
        }
        if (CHUNK - 1u - y) % ROWS_A_LOOK == 0u {
            look_at_sums();
        }
    }
}

fn open_source(line: u32) {}

fn take_point(line: u32, first: u32, second: u32) -> Point {
    return kept(slot_of(line, first, second));
}

fn close_source(line: u32) {}

fn open_sink(line: u32) -> bool {
    let share = nth_share(line / TILE);
    let quad = share.first_quad + line % TILE;
    sink = (share.item * sizes.quads + quad) * sizes.product_width;
    return share.is_real && quad < sizes.quads;
}

// The sums were of conjugates, so a forward transform brings them back.
fn give_point(first: u32, second: u32, point: Point) {
    let dx = first + FIRST_FACTOR * second;
    if FIRST_FACTOR * second >= sizes.span {
        return;
    }
    let products_of = turned(point, twists[dx]);
    if dx < sizes.product_width {
        products[sink + dx] = products_of.real;
    }
    if FIRST_FACTOR * second + POINTS < sizes.span && dx + POINTS < sizes.product_width {
        products[sink + dx + POINTS] = -products_of.imaginary;
    }
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    first_share = group_number(it.group, it.groups) * SHARES;
    let in_group = it.lane / POINTS;
    let k = it.lane % POINTS;
    let share = nth_share(in_group);
    let top = row_in_strip(share.place.y);
    fill_turns(it.lane);
    if it.lane < 2u * SHARES {
        atomicStore(&largest_bits[it.lane], 0u);
    }
    workgroupBarrier();

    if in_group < SHARES {
        var largest = 0u;
        for (var quad = top / 4u + k; 4u * quad < top + sizes.target_box + sizes.span - 1u; quad += POINTS) {
            largest = max(largest, strip_magnitudes[share.place.x * sizes.strip_quads + quad]);
        }
        let in_wanted = wanted_index(share.item, 0u) + k;
        let in_strip = strip_index(share.place.x, top + 4u * share.first_quad) + k;
        // It starts at `job.first_slot`, which is zero, so that the compiler cannot unroll it.
        for (var y = select(0u, job.first_slot, sizes.target_box > CHUNK); y < sizes.target_box; y += CHUNK) {
            add_chunk(in_wanted + y * POINTS, in_strip + y * POINTS);
        }
        for (var quad = 0u; quad < TILE; quad++) {
            let dy = 4u * quad;
            let rows = transpose(mat4x2f(sums[dy], sums[dy + 1u], sums[dy + 2u], sums[dy + 3u]));
            keep(slot_of(in_group * TILE + quad, k / SECOND_FACTOR, k % SECOND_FACTOR), Point(rows[0], rows[1]));
        }
        atomicMax(&largest_bits[2u * in_group], largest);
        atomicMax(&largest_bits[2u * in_group + 1u], bitcast<u32>(largest_sum));
    }
    transform_lines(it.lane);
    if share.is_real && k == 0u {
        let bits = vec2u(atomicLoad(&largest_bits[2u * in_group]), atomicLoad(&largest_bits[2u * in_group + 1u]));
        magnitudes[share.item * sizes.tiles + share.first_quad / TILE] = bitcast<vec2f>(bits);
    }
}
