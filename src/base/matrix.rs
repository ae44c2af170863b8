//! Small square matrices, row by row.

/// By Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
pub fn inverse<const N: usize>(mut matrix: [[f64; N]; N]) -> [[f64; N]; N] {
    let mut inverse: [[f64; N]; N] = std::array::from_fn(|a| std::array::from_fn(|b| f64::from(a == b)));
    for k in 0..N {
        let pivot = matrix[k][k];
        (matrix[k], inverse[k]) = (
            matrix[k].map(|entry| entry / pivot),
            inverse[k].map(|entry| entry / pivot),
        );
        for row in (0..N).filter(|&row| row != k) {
            let factor = matrix[row][k];
            matrix[row] = std::array::from_fn(|n| matrix[row][n] - factor * matrix[k][n]);
            inverse[row] = std::array::from_fn(|n| inverse[row][n] - factor * inverse[k][n]);
        }
    }
    inverse
}
