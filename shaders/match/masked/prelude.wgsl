// What the two kernels of the masked search share. `search/masked/mod.rs` has the method.

struct Job {
    // Where the image's first pixel would lie in the bound frames, wrapped round if that is before them.
    origin: vec2u,
    // What was taken from the middle frame, and from the one searched.
    frame_levels: vec2f,
    count: u32,
    least_valid: f32,
    max_cancellation: f32,
    candidates: u32,
}

struct Task {
    // The first pixels of the target and of its first candidate, wrapped round if they are negative.
    own: vec2u,
    searched: vec2u,
    // The part of the surface whose candidates lie in the frame.
    first: vec2u,
    end: vec2u,
    levels: vec2f,
}
