//! What a user should know about a result: above all, why it has few vectors.

use super::Tracking;
use crate::image::copies;
use crate::motion::evidence::{Evidence, Pattern};
use crate::winds::Status;

/// Of the targets that have something to follow. Chance alone stays under it.
const LOW_YIELD: f64 = 0.05;
/// With so many vectors from frames that seem related, a low yield is not put down to chance.
const BEYOND_CHANCE: usize = 10;
/// With this share of a frame missing, the search often ends at a gap.
const GAPS_SHARE: f64 = 0.25;
/// Faster than any wind that has been measured, in m/s.
const IMPLAUSIBLE_SPEED: f32 = 200.0;
/// Axes with finer steps, in metres, may be those of a wind tunnel.
const LEAST_MAP_PIXEL_M: f64 = 10.0;

/// Calms are worth a warning if they are this share of the accepted vectors, and so many, while this share move over a pixel.
const CALM_SHARE: f64 = 0.02;
const LEAST_CALMS: usize = 4;
const MOVING_SHARE: f64 = 0.25;

const TOO_FEW_PIXELS: &str =
    "too few of each box's pixels are present in both frames; see --min-valid, and check any mask or fill value";
const HELD_BACK: &str =
    "marks that do not move, or a picture's blocks, hold the matches back; give a mask that covers any marks";
const AT_THE_EDGE: &str = "the peaks lie at the edge of the search or of the image. The motion may pass the search's \
     reach (see --bbox and --levels), or the frames may be unrelated, or hold stripes or straight edges";
const AT_A_GAP: &str = "the peaks lie beside offsets at which too few pixels are present, or at the edge of the search; \
     see --min-valid, and --bbox and --levels for the search's reach";
const AMBIGUOUS: &str =
    "the peaks are ambiguous, as with stripes, straight edges, a repeating pattern or unrelated frames";
const MOSTLY_NOISE: &str =
    "most boxes hold only noise, or what changes too much or moves past the search's reach (see --bbox and --levels)";
const NO_BETTER_THAN_CHANCE: &str = "the matches are no better than chance. The frames may be unrelated, or hold only \
     noise, stripes or straight edges, or the motion may pass the search's reach";

impl Tracking {
    /// Anything that a user should know about this result.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings_naming(|_| false)
    }

    /// `was_named` says whether the user asked for a setting, even if only for its default.
    pub(crate) fn warnings_naming(&self, was_named: impl Fn(&str) -> bool) -> Vec<String> {
        let mut warnings = self.run.warnings.clone();
        warnings.extend(self.repeated_frames());
        warnings.extend(self.scene.notes.iter().cloned());
        warnings.extend(self.table.all().flat_map(|columns| columns.warnings()));
        warnings.extend(
            self.settings
                .stages
                .height
                .profile
                .iter()
                .flat_map(|profile| profile.notes.clone()),
        );
        for frame in &self.scene.frames {
            warnings.extend(
                frame
                    .metadata
                    .warnings
                    .iter()
                    .map(|warning| format!("{}: {warning}", frame.name)),
            );
            warnings.extend(
                frame
                    .raster
                    .range()
                    .is_none()
                    .then(|| format!("{}: every pixel is missing", frame.name)),
            );
        }
        let is_placed = self.scene.navigation().is_some() || self.scales().sides_m.is_some();
        warnings.extend(
            self.why_in_pixels()
                .filter(|_| is_placed)
                .map(|why| format!("motion is in pixels: {why}")),
        );
        warnings.extend(self.low_yield().or_else(|| self.repeating_pattern()));
        warnings.extend(self.calms_amid_motion());
        warnings.extend(self.implausible_speed());
        warnings.extend(self.idle_settings(was_named));
        warnings
    }

    pub(crate) fn why_in_pixels(&self) -> Option<String> {
        let scales = self.scales();
        let lacks_size = scales.navigation.is_none() && scales.sides_m.is_none();
        let reasons = [
            lacks_size.then_some("the frames have no projection (give --pixel-size)"),
            scales
                .intervals_s
                .is_none()
                .then_some("the frames have no times (give --dt)"),
        ];
        Some(reasons.into_iter().flatten().collect::<Vec<_>>().join(", and ")).filter(|why| !why.is_empty())
    }

    fn repeated_frames(&self) -> Option<String> {
        let [first, second] = self
            .table
            .get::<Evidence>()
            .repeated?
            .map(|nth| &self.scene.frames[nth].name);
        Some(format!(
            "{first} and {second} are the same image: a frame is repeated, so no motion can be measured"
        ))
    }

    /// Streets of cloud can keep enough vectors to pass for an ordinary scene.
    fn repeating_pattern(&self) -> Option<String> {
        (self.table.get::<Evidence>().pattern == Pattern::Repeating).then(|| {
            "most of the frames hold stripes, straight edges or a repeating pattern, so peaks that have rivals are rejected; \
            larger boxes hold more of whatever else there is"
                .into()
        })
    }

    fn low_yield(&self) -> Option<String> {
        let (ok, count) = (self.count_of(Status::Ok), self.targets().count());
        let is_blank = |status: &Status| matches!(status, Status::MissingData | Status::NoTexture);
        let followed = count
            - Status::ALL
                .into_iter()
                .filter(is_blank)
                .map(|status| self.count_of(status))
                .sum::<usize>();
        if ok > 0 && ok as f64 >= LOW_YIELD * followed as f64 {
            return None;
        }
        let rejections = Status::ALL
            .into_iter()
            .filter(|status| *status != Status::Ok && (followed == 0 || !is_blank(status)));
        let reason = rejections.max_by_key(|&status| self.count_of(status))?;
        let how_few = if ok == 0 {
            "no vector passed".into()
        } else {
            format!("only {ok} of {count} vectors passed")
        };
        let cause = self
            .cause_of(reason)
            .map(|cause| format!(": {cause}"))
            .unwrap_or_default();
        Some(format!("{how_few}; the commonest reason is {}{cause}", reason.name()))
    }

    fn cause_of(&self, reason: Status) -> Option<String> {
        let evidence: &Evidence = self.table.get();
        let (is_repeating, is_unrelated) = (
            evidence.pattern == Pattern::Repeating,
            evidence.weak_pattern == Pattern::Unrelated,
        );
        let cause = match reason {
            _ if evidence.repeated.is_some() => "a frame is repeated",
            _ if copies::under_stamps(&self.scene.rasters()).is_some() => {
                "most of two frames is exactly the same, so a frame may be repeated with another caption"
            }
            Status::MissingData if self.is_mostly_off_earth() => {
                let source = &self.scene.middle().metadata.placed_by;
                return Some(format!("the targets lie off the Earth; check {source}"));
            }
            Status::MissingData => TOO_FEW_PIXELS,
            Status::HighZenith => "the satellite sees the place too obliquely; see --max-zenith",
            Status::ClearSky => "little in the frames moves, or the cloud mask shows little cloud; see --min-cloud",
            Status::Pulled => HELD_BACK,
            Status::NoTexture | Status::Stationary => return None,
            later if later > Status::ClearSky => return None,
            _ if is_repeating || matches!(reason, Status::AmbiguousPeak | Status::Aperture) => AMBIGUOUS,
            Status::SearchEdge if !is_unrelated && self.has_many_gaps() => AT_A_GAP,
            Status::SearchEdge if !is_unrelated => AT_THE_EDGE,
            Status::LowScore if evidence.pattern == Pattern::Moving && self.count_of(Status::Ok) >= BEYOND_CHANCE => {
                MOSTLY_NOISE
            }
            _ if is_unrelated || matches!(reason, Status::LowScore | Status::Chance | Status::Outlier) => {
                let reach = self.reach().pixels;
                return Some(format!(
                    "{NO_BETTER_THAN_CHANCE} of {reach} px (see --bbox and --levels)"
                ));
            }
            Status::LegsDisagree => {
                "the two intervals show different motions; check the frames' order and times, and that none is a copy of another"
            }
            _ => return None,
        };
        Some(cause.into())
    }

    /// No test tells ground from all that may be drawn on a picture. A flow that comes to rest has more slow vectors than calm ones.
    fn calms_amid_motion(&self) -> Option<String> {
        if !self.settings.stages.screen.find_marks || self.scene.is_satellite_data() {
            return None;
        }
        let (rows, [mut calm, mut slow, mut moving]) = (self.rows(), [0usize; 3]);
        for row in rows.accepted() {
            match rows.winds.pixels(row) {
                _ if rows.is_stationary(row) == Some(true) => calm += 1,
                Some(..=1.0) => slow += 1,
                _ => moving += 1,
            }
        }
        let share = |count: usize| count as f64 / (calm + slow + moving) as f64;
        (calm >= LEAST_CALMS.max(slow) && share(calm) > CALM_SHARE && share(moving) > MOVING_SHARE).then(|| {
            format!(
                "{calm} accepted vectors are stationary while others move. They are taken for still ground, but a logo or \
                clutter that was not found gives the same; a mask leaves that out, and --reject-stationary rejects them all"
            )
        })
    }

    fn has_many_gaps(&self) -> bool {
        let middle = self.screened().frames(&self.scene)[self.scene.middle_index()];
        (middle.valid_count() as f64) < (1.0 - GAPS_SHARE) * middle.values().len() as f64
    }

    fn is_mostly_off_earth(&self) -> bool {
        let rows = self.rows();
        2 * (0..rows.count())
            .filter(|&target| rows.winds.is_off_earth(target))
            .count()
            > rows.count()
    }

    fn implausible_speed(&self) -> Option<String> {
        let is_on_a_map =
            (self.scene.middle().metadata.plane.sides_m).is_some_and(|[side, _]| side >= LEAST_MAP_PIXEL_M);
        let is_on_earth = self.scales().has_winds() && (self.scene.navigation().is_some() || is_on_a_map);
        let speed = self
            .rows()
            .verdicts
            .high_speed
            .filter(|&speed| is_on_earth && speed > IMPLAUSIBLE_SPEED)?;
        let centre = self.scene.middle().size().map(|side| side as f64 / 2.0);
        let pixel = self
            .scales()
            .pixel_metres(centre)
            .map(|metres| format!("{metres:.0} m, "))
            .unwrap_or_default();
        let times = if self.settings.stages.prepare.dt.is_some() {
            "dt"
        } else {
            "the files' times and their units"
        };
        Some(format!(
            "winds of {speed:.0} m/s are not plausible; check the interval ({} s, from {times}) and the size of a pixel ({pixel}from {})",
            self.scales().intervals_s.as_ref()?[0],
            self.scene.middle().metadata.placed_by
        ))
    }
}
