//! Refuses work that would not fit in memory, before any is asked for: a failed allocation ends the process.

use super::text::MIB;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

/// Less than this is not worth asking about.
const SMALL_BYTES: u64 = 64 * MIB;
/// Small enough to come out of what the allocator already holds.
const PIECE_BYTES: u64 = 16 * MIB;

/// The sum of the live claims, so that frames read side by side do not all count on the same room.
static CLAIMED: AtomicU64 = AtomicU64::new(0);

/// The machine's memory or, in a container, its share.
static INSTALLED: LazyLock<u64> = LazyLock::new(|| {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let bytes = match system.cgroup_limits() {
        Some(limits) => limits.total_memory + limits.free_swap,
        None => system.total_memory() + system.total_swap(),
    };
    if bytes == 0 { u64::MAX } else { bytes }
});

/// Keep it until the memory has been allocated.
#[must_use]
pub struct Claim(u64);

impl Drop for Claim {
    fn drop(&mut self) {
        CLAIMED.fetch_sub(self.0, Ordering::Relaxed);
    }
}

/// `what` is the subject of the refusal, as in "an image of 900 x 900 px".
pub fn claim(bytes: u64, what: impl std::fmt::Display) -> Result<Claim, String> {
    let claim = Claim(bytes.min(u64::MAX >> 16));
    let total = CLAIMED.fetch_add(claim.0, Ordering::Relaxed) + claim.0;
    if bytes < SMALL_BYTES || (total <= *INSTALLED && can_reserve(total)) {
        return Ok(claim);
    }
    let gibibytes = bytes as f64 / (1024 * MIB) as f64;
    Err(format!(
        "{what} needs about {gibibytes:.1} GiB more, which is past the limit of the memory that this process may use"
    ))
}

/// Only addresses are taken, and no page is touched.
fn can_reserve(bytes: u64) -> bool {
    let piece = |_| {
        let mut piece = Vec::<u8>::new();
        piece.try_reserve_exact(PIECE_BYTES as usize).map(|()| piece)
    };
    let pieces: Result<Vec<_>, _> = (0..bytes.div_ceil(PIECE_BYTES)).map(piece).collect();
    std::hint::black_box(pieces).is_ok()
}
