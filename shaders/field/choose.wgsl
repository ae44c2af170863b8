// Each cell takes one of five other motions, if that fits it clearly better than its own.

// The mean squared difference if a cell moved as one. It is negative if too few of its pixels can be compared.
fn misfit(cell: vec2i, by: vec2f) -> f32 {
    var squares = vec2f();
    var counts = vec2f();
    for (var nth = 0u; nth < job.side * job.side; nth++) {
        let pixel = pixel_of(cell, nth);
        let own = of_middle(pixel);
        let there = vec2f(moved(0u, pixel, by, false), moved(2u, pixel, by, false));
        let is_compared = max(there, vec2f(own)) < vec2f(WILD);
        squares += select(vec2f(), (there - own) * (there - own), is_compared);
        counts += vec2f(is_compared);
    }
    let count = counts.x + counts.y;
    return select(-1.0, (squares.x + squares.y) / max(count, 1.0), 2.0 * count >= f32(job.side * job.side));
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let cell = own_cell(it);
    let own = motion[place(cell)];
    var best = own;
    var least = CLEARLY_BETTER * misfit(cell, own) - LEAST_MISFIT;
    for (var nth = 0; nth < 5; nth++) {
        let way = vec2i(i32(nth == 2) - i32(nth == 1), i32(nth == 4) - i32(nth == 3));
        let other = others[place(cell + way * i32(job.distance))];
        if distance(other, own) > DIFFERENT * job.scale {
            let found = misfit(cell, other);
            if found >= 0.0 && found < least {
                best = other;
                least = found;
            }
        }
    }
    next[place(cell)] = best;
}
