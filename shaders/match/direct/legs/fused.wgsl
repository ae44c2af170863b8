// Both legs in one loop, which reads the target once for the two.

alias Legs = vec2f;
const LEGS_AT_ONCE = 2u;

fn frame_pixels(at: u32) -> Legs {
    return vec2f(frame[at], later_frame[at]);
}

fn legs_from(earlier: f32, later: f32) -> Legs {
    return vec2f(earlier, later);
}
