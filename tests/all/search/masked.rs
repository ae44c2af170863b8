//! Correlation over the pixels that both boxes have.

use super::{assert_agrees, frames, search};
use crate::support::{assert_near, noise, texture};
use nephoscope::unstable::device::Gpu;
use nephoscope::unstable::gpu::Schedule;
use nephoscope::unstable::gpu::schedule::Mapping;
use nephoscope::unstable::verify::Sample;
use nephoscope::unstable::{Backend, Compiling, Engine, Progress, Raster, Search, Texture, reference};

/// Cloud over a faint sea, with a dry patch, lines and specks missing in every frame, and a hole in each.
fn holed(size: [usize; 2]) -> [Raster; 3] {
    frames(size, |x, y, time| match (x - 2 * time, y + time) {
        _ if x % 23 == 4 || y % 31 == 9 || noise(x, y, (time + 20) as u64) > 0.46 => f32::NAN,
        _ if (x - 30 - 9 * time).pow(2) + (y - 40).pow(2) < 130 => f32::NAN,
        _ if x > size[0] as isize - 30 && y < 30 => 287.3,
        (u, v) => 290.0 + 0.1 * texture(u, v, 2) - (60.0 * texture(u / 2, v / 2, 3)).clamp(0.0, 90.0),
    })
}

#[test]
fn the_reference_gives_a_hand_worked_score() {
    // Both have eight pixels, in which they are 1 to 8 and the same with the last two swapped.
    let rows = |values: [f32; 8], rest: [f32; 2]| Raster::new(4, 4, [&values[..], &rest.repeat(4)].concat());
    let own = rows([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], [f32::NAN, 50.0]);
    let other = rows([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 7.0], [-70.0, f32::NAN]);
    let frames = [own, other];
    let score = |min_valid| {
        reference::surface(
            &Search {
                min_valid,
                ..search(&frames, [4, 4, 4])
            },
            0,
            0,
        )[0]
    };
    assert_near(score(0.5), 41.0 / 42.0, 1e-12);
    assert!(score(0.51).is_nan() && score(1.0).is_nan());
}

#[test]
fn every_engine_agrees_with_the_reference_beside_gaps() {
    let (mut gpu, progress) = (Gpu::open_best().unwrap(), Progress::default());
    for (size, geometry, min_valid, candidates, centres, binding_bytes) in [
        ([100, 90], [24, 54, 12], 0.5, 2, [[0, 0]; 2], 1 << 27),
        ([90, 70], [13, 25, 7], 0.2, 6, [[-4, 8], [12, 0]], 1 << 27),
        ([70, 60], [5, 9, 3], 0.0, 3, [[0, 0]; 2], 1 << 27),
        ([70, 420], [16, 22, 16], 0.8, 2, [[0, 0]; 2], 600_000),
        ([150, 140], [128, 140, 20], 0.5, 2, [[0, 0]; 2], 1 << 27),
        ([90, 80], [8, 130, 40], 0.5, 4, [[0, 0]; 2], 1 << 27),
    ] {
        let frames = holed(size);
        let search = Search {
            min_valid,
            candidates,
            centres,
            ..search(&frames, geometry)
        };
        let sample = Sample::all(&search);
        let on = |backend: Backend| {
            Engine::new(backend, &progress, Compiling::Wait)
                .search(&search)
                .unwrap()
        };
        let matches = on(Backend::Cpu);
        let scored = matches
            .textures
            .iter()
            .filter(|texture| matches!(texture, Texture::Contrast(_)))
            .count();
        assert!(2 * scored > matches.textures.len(), "{geometry:?}");
        assert_agrees(&sample, &matches, ("cpu", geometry));

        gpu.limits.binding_bytes = binding_bytes;
        let direct = Some(Mapping::Lanes).filter(|_| geometry[0] == 24);
        for mapping in direct.into_iter().chain([Mapping::SharedCells]) {
            gpu.wipe_scratch().unwrap();
            assert_agrees(
                &sample,
                &on(Backend::Gpu(
                    &mut gpu,
                    Schedule {
                        mapping,
                        ..Schedule::default()
                    },
                )),
                (mapping, geometry),
            );
        }
    }
}
