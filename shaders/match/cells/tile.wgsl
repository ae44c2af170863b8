// A register tile: the sums for TILE quads of dy, so that one column of pixels feeds 4 x TILE x CHUNK multiply-adds.

alias Sums = array<vec4f, TILE>;

var<private> wanted_rows: array<f32, 4u * QUADS>;
var<private> searched_rows: array<f32, 4u * SEARCHED_QUADS>;

fn hold_wanted(quad: u32, rows: vec4f) {
    wanted_rows[4u * quad] = rows.x;
    wanted_rows[4u * quad + 1u] = rows.y;
    wanted_rows[4u * quad + 2u] = rows.z;
    wanted_rows[4u * quad + 3u] = rows.w;
}

fn hold_searched(quad: u32, rows: vec4f) {
    searched_rows[4u * quad] = rows.x;
    searched_rows[4u * quad + 1u] = rows.y;
    searched_rows[4u * quad + 2u] = rows.z;
    searched_rows[4u * quad + 3u] = rows.w;
}

fn add_products(sums: ptr<function, Sums>) {
    for (var y = 0u; y < CHUNK; y++) {
        for (var quad = 0u; quad < TILE; quad++) {
            let at = y + 4u * quad;
            let pixels = vec4f(searched_rows[at], searched_rows[at + 1u], searched_rows[at + 2u], searched_rows[at + 3u]);
            (*sums)[quad] = fma(vec4f(wanted_rows[y]), pixels, (*sums)[quad]);
        }
    }
}

fn store_products(place: vec2u, dx: u32, first_quad: u32, sums: Sums) {
    let start = product_index(lattice_index(sizes.shape, place.x, place.y), dx, first_quad);
    for (var quad = 0u; quad < TILE; quad++) {
        if sizes.quads % TILE == 0u || first_quad + quad < sizes.quads {
            products[start + quad * sizes.product_width] = sums[quad];
        }
    }
}
