// Where the pieces of a target are. A target is `across` x `across` square cells, and then a right strip, a
// bottom strip and a corner if pixels are left over: shapes 0 to 3.

struct Piece {
    shape: u32,
    // Cells from the target's first piece of that shape.
    place: vec2u,
    // Pixels from the target's corner.
    corner: vec2u,
    area: f32,
}

fn pieces_across() -> u32 {
    return sizes.across + u32(sizes.rest > 0u);
}

fn piece_count() -> u32 {
    return pieces_across() * pieces_across();
}

fn nth_piece(n: u32) -> Piece {
    let place = vec2u(n % pieces_across(), n / pieces_across());
    let is_rest = place == vec2u(sizes.across);
    let size = select(vec2u(sizes.cell), vec2u(sizes.rest), is_rest);
    let shape = u32(is_rest.x) + 2u * u32(is_rest.y);
    return Piece(shape, select(place, vec2u(), is_rest), place * sizes.cell, f32(size.x * size.y));
}

fn lattice_index(shape: u32, column: u32, row: u32) -> u32 {
    return (shape * sizes.lattice_rows + row) * sizes.lattice_columns + column;
}

// From a target's own place in the lattices to its piece's.
fn lattice_offset(piece: Piece) -> u32 {
    return lattice_index(piece.shape, piece.place.x * sizes.pitch, piece.place.y * sizes.pitch);
}

// The quad that holds a position.
fn plane_index(shape: u32, at: vec2u) -> u32 {
    return (shape * sizes.plane_height + at.y / 4u) * sizes.plane_width + at.x;
}

// In each eight dx, those four apart are neighbours, so that two lanes of `regrouped` fill a whole sector of memory.
fn product_index(in_lattice: u32, dx: u32, quad: u32) -> u32 {
    let column = select(dx, dx / 8u * 8u + dx % 4u * 2u + dx / 4u % 2u, REGROUPED);
    return (in_lattice * sizes.quads + quad) * sizes.product_width + column;
}

// Four rows from any row on. If the step is a whole number of quads, every read starts on one.
fn from_row(row: u32, quad: vec4f, next: vec4f) -> vec4f {
    if ALIGNED {
        return quad;
    }
    return shifted(quad, next, row);
}
