//! Every run since the window opened, in the order in which the table shows them.

use crate::lab::runs::Run;
use crate::search::gpu::Schedule;
use std::cmp::Ordering;

/// Of the runs that the sliders gave, how many are charted when none is selected.
const LATEST_CHARTED: usize = 8;

/// One experiment, whose runs are replaced together as it goes on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Batch(usize);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    /// The settings, with the schedule that they stood for on a GPU.
    Sliders(Option<Schedule>),
    Experiment(Batch),
}

pub struct Entry {
    pub run: Run,
    pub is_selected: bool,
    source: Source,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Column {
    #[default]
    Number,
    Name,
    TargetBox,
    SearchBox,
    Step,
    Lanes,
    Time,
    Interval,
    Yield,
    Error,
    Remarks,
}

#[derive(Default)]
pub struct Log {
    entries: Vec<Entry>,
    numbers_given: usize,
    batches_begun: usize,
    /// What was added last, if that was an experiment.
    latest: Option<Batch>,
    /// The number of the run that the map shows.
    pub current: Option<usize>,
    sorted_by: Column,
    is_reversed: bool,
}

impl Column {
    fn value(self, run: &Run) -> Option<f64> {
        let geometry = |nth: usize| Some(run.geometry?[nth] as f64);
        match self {
            Self::Number => Some(run.number as f64),
            Self::TargetBox => geometry(0),
            Self::SearchBox => geometry(1),
            Self::Step => geometry(2),
            Self::Lanes => Some(run.lanes? as f64),
            Self::Time => run.time_ms,
            Self::Interval => Some(run.interval_ms?[1]),
            Self::Yield => Some(run.quality?.yield_share),
            Self::Error => run.quality?.error_px,
            Self::Name | Self::Remarks => Some(0.0),
        }
    }

    /// A run with no value comes last, whichever way the others go.
    fn order(self, a: &Run, b: &Run, is_descending: bool) -> Ordering {
        let ascending = match (self, self.value(a), self.value(b)) {
            (Self::Name, ..) => natord::compare(&a.name, &b.name),
            (Self::Remarks, ..) => a.remarks.cmp(&b.remarks),
            (_, Some(a), Some(b)) => a.total_cmp(&b),
            (_, a, b) => return a.is_none().cmp(&b.is_none()),
        };
        if is_descending { ascending.reverse() } else { ascending }
    }
}

fn are_of_same_frames(a: &Run, b: &Run) -> bool {
    let hashes = |run: &Run| {
        run.origin
            .inputs
            .iter()
            .map(|input| input.hash.clone())
            .collect::<Vec<_>>()
    };
    !a.origin.inputs.is_empty() && hashes(a) == hashes(b)
}

impl Log {
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn find(&self, number: usize) -> Option<&Run> {
        self.entries
            .iter()
            .map(|entry| &entry.run)
            .find(|run| run.number == number)
    }

    pub fn selected(&self) -> impl Iterator<Item = &Run> {
        self.entries
            .iter()
            .filter(|entry| entry.is_selected)
            .map(|entry| &entry.run)
    }

    pub fn select(&mut self, is_selected: impl Fn(&Entry) -> bool) {
        self.entries
            .iter_mut()
            .for_each(|entry| entry.is_selected = is_selected(entry));
    }

    pub fn remove_selected(&mut self) {
        self.entries.retain(|entry| !entry.is_selected);
    }

    /// The selected runs, or else the latest.
    pub fn charted(&self) -> Vec<&Run> {
        if self.selected().next().is_some() {
            return self.selected().collect();
        }
        let is_latest = |entry: &&Entry| match self.latest {
            Some(batch) => entry.source == Source::Experiment(batch),
            None => matches!(entry.source, Source::Sliders(_)),
        };
        let mut runs: Vec<&Run> = self.entries.iter().filter(is_latest).map(|entry| &entry.run).collect();
        let mut numbers: Vec<usize> = runs.iter().map(|run| run.number).collect();
        numbers.sort_unstable();
        if let Some(&first) = numbers
            .iter()
            .rev()
            .nth(LATEST_CHARTED - 1)
            .filter(|_| self.latest.is_none())
        {
            runs.retain(|run| run.number >= first || Some(run.number) == self.current);
        }
        runs
    }

    /// The column, and whether its values fall down the table. The newest run is first to begin with.
    pub fn order(&self) -> (Column, bool) {
        (self.sorted_by, self.is_reversed != (self.sorted_by == Column::Number))
    }

    /// Again turns the order round.
    pub fn sort_by(&mut self, column: Column) {
        (self.is_reversed, self.sorted_by) = (column == self.sorted_by && !self.is_reversed, column);
        self.sort();
    }

    fn sort(&mut self) {
        let (column, is_descending) = self.order();
        self.entries.sort_by(|a, b| {
            column
                .order(&a.run, &b.run, is_descending)
                .then(b.run.number.cmp(&a.run.number))
        });
    }

    fn next_number(&mut self) -> usize {
        self.numbers_given += 1;
        self.numbers_given
    }

    /// Settings that have run before keep their row, and a verified time is never replaced by one that is not.
    pub fn put(&mut self, run: Run, schedule: Option<Schedule>) -> usize {
        let source = Source::Sliders(schedule);
        let is_same = |entry: &&mut Entry| {
            entry.source == source && entry.run.settings == run.settings && are_of_same_frames(&entry.run, &run)
        };
        let number = match self.entries.iter_mut().find(is_same) {
            Some(Entry { run: earlier, .. }) if earlier.is_verified && !run.is_verified => earlier.number,
            Some(Entry { run: earlier, .. }) => {
                *earlier = Run {
                    number: earlier.number,
                    ..run
                };
                earlier.number
            }
            None => {
                let number = self.next_number();
                self.entries.push(Entry {
                    run: Run { number, ..run },
                    is_selected: false,
                    source,
                });
                number
            }
        };
        self.share_quality(number);
        self.sort();
        number
    }

    /// Until the next experiment, the chart is of the sliders' runs.
    pub fn chart_the_sliders(&mut self) {
        self.latest = None;
    }

    pub fn begin_batch(&mut self) -> Batch {
        self.batches_begun += 1;
        self.select(|_| false);
        Batch(self.batches_begun)
    }

    /// They take the place of the experiment's earlier runs, and keep the numbers of those that they repeat.
    pub fn put_batch(&mut self, batch: Batch, runs: Vec<Run>) {
        let source = Source::Experiment(batch);
        let earlier: Vec<Entry> = self.entries.extract_if(.., |entry| entry.source == source).collect();
        for run in runs {
            let same = earlier.iter().find(|entry| entry.run.label() == run.label());
            let (number, is_selected) = same.map_or_else(
                || (self.next_number(), false),
                |entry| (entry.run.number, entry.is_selected),
            );
            self.entries.push(Entry {
                run: Run { number, ..run },
                is_selected,
                source,
            });
            self.share_quality(number);
        }
        self.latest = Some(batch);
        self.sort();
    }

    /// Every schedule gives the same vectors, so what one run measured of them holds for the others.
    fn share_quality(&mut self, number: usize) {
        let Some(new) = self.find(number).cloned() else { return };
        let has_same_vectors = |run: &&mut Run| {
            let settings = run.settings.as_ref().zip(new.settings.as_ref());
            run.time_ms.is_some()
                && settings.is_some_and(|(own, new)| own.stages == new.stages)
                && are_of_same_frames(run, &new)
        };
        let mut alike: Vec<&mut Run> = self
            .entries
            .iter_mut()
            .map(|entry| &mut entry.run)
            .filter(has_same_vectors)
            .collect();
        let fullest = alike
            .iter()
            .filter_map(|run| run.quality)
            .max_by_key(|quality| quality.error_px.is_some());
        alike.iter_mut().for_each(|run| run.quality = fullest);
    }
}
