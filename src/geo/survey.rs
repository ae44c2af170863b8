//! Places and short journeys for a batch of targets at once. NaN stands for space.

use super::Navigation;
use super::earth::{LatLon, Site, Vertical};
use crate::base::batch::{Batch, each_lane, row};

/// Columns of x and of y.
pub type Pixels = [Batch<f64>; 2];

pub struct Survey {
    /// Degrees north and east.
    pub lat_lon: [Batch<f64>; 2],
    /// Of a geostationary satellite, in degrees.
    pub zenith: Batch<f64>,
    /// Metres east and north to each of the two ends.
    pub travels: [[Batch<f64>; 2]; 2],
}

impl Survey {
    pub fn of(navigation: &Navigation, starts: &Pixels, ends: &[Pixels; 2]) -> Self {
        let [here, first_end, second_end] = [starts, &ends[0], &ends[1]].map(|pixels| navigation.verticals(pixels));
        let satellite = navigation.satellite().unwrap_or([f64::NAN; 3]);
        let [lat, lon, zenith, first_east, first_north, second_east, second_north] = each_lane(
            #[inline(always)]
            |lane| {
                let vertical = Vertical(row(&here, lane));
                let (LatLon { lat, lon }, site) = (vertical.place(), Site::at(vertical));
                let first = site.travel_to(Vertical(row(&first_end, lane)));
                let second = site.travel_to(Vertical(row(&second_end, lane)));
                [
                    lat,
                    lon,
                    site.zenith_of(satellite),
                    first[0],
                    first[1],
                    second[0],
                    second[1],
                ]
            },
        );
        Self {
            lat_lon: [lat, lon],
            zenith,
            travels: [[first_east, first_north], [second_east, second_north]],
        }
    }
}
