// The inverse of the misfit round each cell.

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let cell = own_cell(it);
    var squares = vec4f();
    var compared = 0.0;
    for (var y = -2; y <= 2; y++) {
        for (var x = -2; x <= 2; x++) {
            let other = sums[place(cell + vec2i(x, y))];
            squares += binomial(vec2i(x, y)) * other.squares;
            compared += binomial(vec2i(x, y)) * other.pulls.z;
        }
    }
    let misfit = squares.w / (compared + LEAST_MISFIT);
    weights[place(cell)] = 1.0 / (misfit + LEAST_SQUARED_ERROR * (squares.x + squares.z) + LEAST_MISFIT);
}
