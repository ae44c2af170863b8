// Counts how often a loop really runs. Some software adapters end every loop early, without an error.

struct Job {
    turns: u32,
}

@compute @workgroup_size(1)
fn main() {
    var ran = 0u;
    var scrambled = 1u;
    // The scrambling keeps a compiler from replacing the loop with its bound.
    while ran < job.turns && scrambled != 0u {
        scrambled = (scrambled * 1664525u + 1013904223u) | 1u;
        scrambled ^= scrambled >> 15u;
        ran++;
    }
    counts[0] = ran;
}
