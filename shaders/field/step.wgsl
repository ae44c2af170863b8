// One damped step of the fit over the window round each cell.

@compute @workgroup_size(LANES)
fn main(it: Invocation) {
    let cell = own_cell(it);
    var products = vec3f();
    var pull = vec2f();
    for (var y = -2; y <= 2; y++) {
        for (var x = -2; x <= 2; x++) {
            let other = place(cell + vec2i(x, y));
            let weight = binomial(vec2i(x, y)) * weights[other];
            products += weight * sums[other].squares.xyz;
            pull += weight * sums[other].pulls.xy;
        }
    }
    let damped = products.xz + DAMPING;
    let whole = (products.y * pull.yx - damped.yx * pull) / (damped.x * damped.y - products.y * products.y);
    next[place(cell)] = motion[place(cell)] + job.scale * clamp(whole, vec2f(-LONGEST_STEP), vec2f(LONGEST_STEP));

    let weakest = max(0.5 * (products.x + products.z) - length(vec2f(0.5 * (products.x - products.z), products.y)), 0.0);
    confidences[place(cell)] = weakest / (weakest + 1.0);
}
