//! Noise that is a pure function of position and seed, so rows can be made in any order.

fn hash(x: i32, y: i32, seed: u32) -> u32 {
    let mut bits =
        (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca77) ^ seed.wrapping_mul(0xc2b2_ae3d);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d);
    bits = (bits ^ (bits >> 12)).wrapping_mul(0x297a_2d39);
    bits ^ (bits >> 15)
}

/// Nearly normal, with a standard deviation of 1, and independent from pixel to pixel.
pub fn white(x: usize, y: usize, seed: u32) -> f32 {
    let sum: u32 = hash(x as i32, y as i32, seed)
        .to_le_bytes()
        .into_iter()
        .map(u32::from)
        .sum();
    (sum as f32 - 510.0) / 147.8
}

/// Smooth, with features a unit wide and a standard deviation near 1.
fn smooth(x: f32, y: f32, seed: u32) -> f32 {
    // `floor` is a library call on the oldest x86-64.
    let cell = |v: f32| v as i32 - i32::from(v < 0.0);
    let (column, row) = (cell(x), cell(y));
    let (u, v) = (x - column as f32, y - row as f32);
    let slope = |right: i32, down: i32| {
        let bits = hash(column + right, row + down, seed);
        f32::from(bits as i16) * (u - right as f32) + f32::from((bits >> 16) as i16) * (v - down as f32)
    };
    let blend = |a: f32, b: f32, t: f32| a + (b - a) * t * t * t * (10.0 + t * (6.0 * t - 15.0));
    blend(
        blend(slope(0, 0), slope(1, 0), u),
        blend(slope(0, 1), slope(1, 1), u),
        v,
    ) / 7000.0
}

/// Octaves of `smooth`, each half as wide as the last and `gain` times as strong.
pub fn fractal([mut x, mut y]: [f32; 2], octaves: u32, gain: f32, seed: u32) -> f32 {
    let (mut sum, mut strength) = (0.0, (1.0 - gain * gain).sqrt());
    for octave in 0..octaves {
        sum += strength * smooth(x, y, seed.wrapping_mul(31).wrapping_add(octave));
        // Turning each octave hides the lattice.
        (x, y, strength) = (1.6 * x - 1.2 * y + 7.3, 1.2 * x + 1.6 * y + 3.1, strength * gain);
    }
    sum
}
