// Where the spectra are. A row of 2 x POINTS pixels becomes POINTS complex numbers.
//
// The row's second half is taken as the imaginary part of its first, and point n is turned by n / POINTS of a right
// angle. Products of such spectra correlate the rows, and what wraps round falls outside the offsets that are kept.

const POINTS = FIRST_FACTOR * SECOND_FACTOR;

// A strip is the searched frame's rows beside one column of targets. Its first row is the first of a quad.
fn strip_index(column: u32, row: u32) -> u32 {
    return (column * 4u * sizes.strip_quads + row) * POINTS;
}

fn wanted_index(item: u32, row: u32) -> u32 {
    return (item * 4u * sizes.box_quads + row) * POINTS;
}

// Rows from the top of the strips to a target's first searched row.
fn row_in_strip(target_row: u32) -> u32 {
    return job.origin.y % 4u + target_row * sizes.step;
}
