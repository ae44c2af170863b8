//! The scenes of a sequence, each frame decoded once and several at a time.

use crate::base::ahead::ahead;
use crate::base::error::Result;
use crate::base::text::MIB;
use crate::formats::images::Sequence;
use crate::image::frame::Frame;
use crate::image::scene::Scene;
use crate::settings::Stages;
use std::collections::VecDeque;
use std::thread::Scope;

/// Reading, hashing and writing a file each take one thread, and the rest of the cores are for the stages.
const CORES_A_FILE: usize = 4;
const MAX_FILES: usize = 4;
/// What the frames that are read side by side may take.
const ROOM_BYTES: u64 = 256 * MIB;

/// How many frames like this to read at once.
pub fn files_at_once(frame: &Frame) -> usize {
    (rayon::current_num_threads() / CORES_A_FILE)
        .min(room_for(frame))
        .clamp(1, MAX_FILES)
}

/// How many of their results to write at once. Each holds its frames, and mostly waits for the disk.
pub fn results_at_once(frame: &Frame) -> usize {
    (2 * files_at_once(frame)).min(room_for(frame))
}

fn room_for(frame: &Frame) -> usize {
    (ROOM_BYTES as usize / size_of_val(frame.raster.values())).max(1)
}

/// `wanted` is in order.
pub fn scenes<'scope>(
    scope: &'scope Scope<'scope, '_>,
    sequence: &'scope Sequence,
    wanted: &'scope [usize],
    stages: &'scope Stages,
    at_once: usize,
) -> impl Iterator<Item = (usize, Result<Scene>)> {
    let mut indices: Vec<usize> = wanted.iter().flat_map(|&nth| sequence.frames_of(nth)).collect();
    indices.sort_unstable();
    indices.dedup();
    let read = |index: usize| {
        (
            index,
            sequence
                .frame(index)
                .inspect(|frame| stages.prepare_ahead(&frame.raster)),
        )
    };
    let (mut frames, mut held) = (ahead(scope, indices, at_once, read), VecDeque::new());
    wanted.iter().map(move |&nth| {
        let own = sequence.frames_of(nth);
        held.retain(|(index, _)| own.contains(index));
        held.extend(frames.by_ref().take(own.len() - held.len()));
        (nth, sequence.scene_of(nth, held.iter().map(|(_, frame)| frame.clone())))
    })
}
