// Frames, planes of statistics, products and scores are all stored in quads: four rows of one column.

const QUAD_ROWS = vec4u(0u, 1u, 2u, 3u);

// Four rows that begin `by` rows into one quad and run on into the next.
fn shifted(quad: vec4f, next: vec4f, by: u32) -> vec4f {
    let by_two = (by & 2u) != 0u;
    let low = select(quad, vec4f(quad.zw, next.xy), by_two);
    return select(low, vec4f(low.yzw, select(next.x, next.z, by_two)), (by & 1u) != 0u);
}

// Indexing by a variable would move the quad out of its registers.
fn row_of(quad: vec4f, row: u32) -> f32 {
    return shifted(quad, quad, row).x;
}
