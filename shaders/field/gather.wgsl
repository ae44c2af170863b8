// Each cell's sums for the fit, with the other frames moved back by the motion so far.

fn add_leg(sum: ptr<function, Sums>, there: f32, own: f32, gradient: vec2f) {
    if there < WILD {
        let difference = there - own;
        (*sum).squares += vec4f(gradient.xxy * gradient.xyy, difference * difference);
        (*sum).pulls += vec3f(gradient * difference, 1.0);
    }
}

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let cell = own_cell(it);
    let is_curved = job.scale == 1.0;
    var sum = Sums();
    for (var nth = 0u; nth < job.side * job.side; nth++) {
        let pixel = pixel_of(cell, nth);
        let own = of_middle(pixel);
        let before = vec2f(of_middle(pixel - vec2i(1, 0)), of_middle(pixel - vec2i(0, 1)));
        let after = vec2f(of_middle(pixel + vec2i(1, 0)), of_middle(pixel + vec2i(0, 1)));
        if own < WILD && all(max(before, after) < vec2f(WILD)) {
            let gradient = 0.5 * (after - before);
            let here = motion_at(pixel, job.cells, job.side);
            add_leg(&sum, moved(0u, pixel, here, is_curved), own, job.times[0] * gradient);
            add_leg(&sum, moved(2u, pixel, here, is_curved), own, job.times[2] * gradient);
        }
    }
    let share = 0.5 / f32(job.side * job.side);
    sums[place(cell)] = Sums(share * sum.squares, share * sum.pulls);
}
