//! The mean and the scatter of each target's accepted vectors over a sequence, gathered a result at a time.

use crate::base::error::{Error, Result};
use crate::pipeline::Tracking;

/// Welford's running sums for one vector.
#[derive(Debug, Clone, Copy, Default)]
pub struct Moments {
    pub count: u32,
    mean: [f64; 2],
    /// Of the departures from the mean: xx, yy and xy.
    products: [f64; 3],
}

impl Moments {
    fn add(&mut self, value: [f32; 2]) {
        let from = |mean: [f64; 2]| [0, 1].map(|axis| f64::from(value[axis]) - mean[axis]);
        let before = from(self.mean);
        self.count += 1;
        self.mean = [0, 1].map(|axis| self.mean[axis] + before[axis] / f64::from(self.count));
        let after = from(self.mean);
        let terms = [before[0] * after[0], before[1] * after[1], before[0] * after[1]];
        self.products = [0, 1, 2].map(|nth| self.products[nth] + terms[nth]);
    }

    /// The two means, the root mean square departures from them, and the covariance. NaN with no vector.
    pub fn summary(&self) -> [f32; 5] {
        let [xx, yy, xy] = self.products.map(|sum| sum / f64::from(self.count));
        [self.mean[0], self.mean[1], xx.sqrt(), yy.sqrt(), xy]
            .map(|value| if self.count > 0 { value as f32 } else { f32::NAN })
    }
}

pub struct Mean {
    /// It gives the targets' places, and the settings.
    pub first: Tracking,
    pub results: usize,
    /// By target, of the first layer.
    pub displacements: Vec<Moments>,
    pub winds: Vec<Moments>,
}

impl Mean {
    pub fn starting_with(first: &Tracking) -> Self {
        let none = vec![Moments::default(); first.targets().count()];
        Self {
            first: first.clone(),
            results: 0,
            displacements: none.clone(),
            winds: none,
        }
    }

    pub fn add(&mut self, tracking: &Tracking) -> Result<()> {
        self.first.scene.check_is_like(&tracking.scene).map_err(Error::Frames)?;
        let rows = tracking.rows();
        for target in (0..rows.count()).filter(|&target| rows.is_ok(target)) {
            rows.displacement(target)
                .into_iter()
                .for_each(|pixels| self.displacements[target].add(pixels));
            rows.wind(target)
                .into_iter()
                .for_each(|wind| self.winds[target].add(wind));
        }
        self.results += 1;
        Ok(())
    }
}
