// Where the pieces of a target are. A target is `across` x `across` square cells, and then a right strip, a
// bottom strip and a corner if pixels are left over: shapes 0 to 3.

struct Piece {
    shape: u32,
    // Cells from the target's first piece of that shape.
    place: vec2u,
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
    return Piece(u32(is_rest.x) + 2u * u32(is_rest.y), select(place, vec2u(), is_rest), f32(size.x * size.y));
}

fn lattice_index(shape: u32, column: u32, row: u32) -> u32 {
    return (shape * sizes.lattice_rows + row) * sizes.lattice_columns + column;
}

fn plane_index(shape: u32, x: u32, y: u32) -> u32 {
    return (shape * sizes.plane_height + y) * sizes.plane_width + x;
}

// From a target's own position to its piece's, in the lattices and in the planes.
fn lattice_offset(piece: Piece) -> u32 {
    return lattice_index(piece.shape, piece.place.x * sizes.pitch, piece.place.y * sizes.pitch);
}

fn plane_offset(piece: Piece) -> u32 {
    return plane_index(piece.shape, piece.place.x * sizes.cell, piece.place.y * sizes.cell);
}

// Adds a piece's mean and centred sum of squares to sums taken about the first piece's mean.
fn merge(sums: vec2f, piece: Piece, moments: vec2f, first_mean: f32) -> vec2f {
    let difference = moments.x - first_mean;
    return sums + vec2f(piece.area * difference, moments.y + piece.area * difference * difference);
}

// From those sums, the whole box's mean less the first piece's, and its centred sum of squares.
fn merged(sums: vec2f) -> vec2f {
    let shift = sums.x / f32(sizes.target_box * sizes.target_box);
    return vec2f(shift, sums.y - shift * sums.x);
}
