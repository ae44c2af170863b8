// One leg to a dispatch.

alias Legs = f32;
const LEGS_AT_ONCE = 1u;

fn frame_pixels(at: u32) -> Legs {
    return frame[at];
}

fn legs_from(earlier: f32, later: f32) -> Legs {
    return earlier;
}
