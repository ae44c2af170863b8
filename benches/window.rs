//! What a frame of the window costs its own thread, with the 51,984 vectors of the headline scene.
//!
//! `cargo bench --bench window` needs no display. A frame is laid out, tessellated, uploaded and submitted to be
//! drawn off screen, sixty times a second.

use eframe::egui_wgpu::{RenderState, ScreenDescriptor};
use egui::{Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, ViewportId, vec2};
use nephoscope::Tracker;
use nephoscope::unstable::statistics::{median, quantile};
use nephoscope::unstable::{self, App, BuiltIn, Launch, Source};
use std::time::{Duration, Instant};

/// As in the program itself.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const PIXELS: [u32; 2] = [1920, 1080];
const FRAME: Duration = Duration::from_micros(16_667);
const FRAMES_TIMED: usize = 240;

struct Window {
    app: App,
    context: egui::Context,
    graphics: RenderState,
    screen: wgpu::TextureView,
    opened: Instant,
}

impl Window {
    fn open() -> Self {
        let (context, graphics) = (
            egui::Context::default(),
            egui_kittest::wgpu::create_render_state(
                eframe::egui_wgpu::WgpuSetup::without_display_handle(),
                Default::default(),
            ),
        );
        let screen = graphics.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: PIXELS[0],
                height: PIXELS[1],
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: graphics.target_format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        let app = App::new(
            &context,
            &graphics,
            Launch::new(Source::BuiltIn(BuiltIn::Headline, 2748, 1), Tracker::new()),
        );
        Self {
            app,
            context,
            graphics,
            screen: screen.create_view(&Default::default()),
            opened: Instant::now(),
        }
    }

    /// Returns the milliseconds that it took, and the rest of what it gave.
    fn frame(&mut self, events: Vec<Event>) -> (f64, egui::FullOutput) {
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, PIXELS.map(|side| side as f32).into())),
            time: Some(self.opened.elapsed().as_secs_f64()),
            max_texture_side: Some(8192),
            events,
            ..Default::default()
        };
        let started = Instant::now();
        let mut output = self.context.run_ui(input, |ui| self.app.frame(ui));
        self.paint(&mut output);
        let taken = started.elapsed();
        self.graphics
            .device
            .poll(wgpu::PollType::wait_indefinitely())
            .expect("the device works");
        std::thread::sleep(FRAME.saturating_sub(started.elapsed()));
        (taken.as_secs_f64() * 1e3, output)
    }

    fn paint(&self, output: &mut egui::FullOutput) {
        let RenderState {
            device,
            queue,
            renderer,
            ..
        } = &self.graphics;
        let (mut renderer, mut encoder) = (renderer.write(), device.create_command_encoder(&Default::default()));
        let (screen, mut textures) = (
            ScreenDescriptor {
                pixels_per_point: 1.0,
                size_in_pixels: PIXELS,
            },
            std::mem::take(&mut output.textures_delta),
        );
        let meshes = self.context.tessellate(std::mem::take(&mut output.shapes), 1.0);
        for (id, changes) in textures.set.drain() {
            changes
                .iter()
                .for_each(|change| renderer.update_texture(device, queue, id, change));
        }
        let uploads = renderer.update_buffers(device, queue, &mut encoder, &meshes, &screen);
        let target = wgpu::RenderPassColorAttachment {
            view: &self.screen,
            resolve_target: None,
            ops: Default::default(),
            depth_slice: None,
        };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(target)],
            ..Default::default()
        });
        renderer.render(&mut pass.forget_lifetime(), &meshes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        textures.free.drain().for_each(|id| renderer.free_texture(&id));
    }

    /// Returns whether it then asks for another frame.
    fn settle(&mut self) -> bool {
        let (mut quiet, mut wait) = (0, Duration::ZERO);
        while quiet < 60 {
            wait = self.frame(Vec::new()).1.viewport_output[&ViewportId::ROOT].repaint_delay;
            quiet = if self.app.is_settled() { quiet + 1 } else { 0 };
        }
        wait < Duration::MAX
    }

    fn press(&mut self, key: Key, modifiers: Modifiers) {
        self.frame(
            [true, false]
                .map(|pressed| Event::Key {
                    key,
                    physical_key: None,
                    pressed,
                    repeat: false,
                    modifiers,
                })
                .into(),
        );
        self.settle();
    }

    /// The control with this name, or the one that follows a label with it.
    fn find(&mut self, name: &str) -> Rect {
        self.context.enable_accesskit();
        let nodes = self
            .frame(Vec::new())
            .1
            .platform_output
            .accesskit_update
            .expect("it was asked for")
            .nodes;
        self.context.disable_accesskit();
        let label = nodes
            .iter()
            .find(|(_, node)| node.value() == Some(name))
            .map(|(id, _)| id);
        let is_slider = |node: &egui::accesskit::Node| node.role() == egui::accesskit::Role::Slider;
        let named = nodes
            .iter()
            .find(|(_, node)| node.label() == Some(name) || (is_slider(node) && node.labelled_by().first() == label));
        let bounds = named
            .and_then(|(_, node)| node.bounds())
            .expect("the window has this control");
        Rect::from_x_y_ranges(bounds.x0 as f32..=bounds.x1 as f32, bounds.y0 as f32..=bounds.y1 as f32)
    }

    /// To and fro, once a second, so far on each side of a point.
    fn drag(&mut self, what: &str, from: Pos2, reach: egui::Vec2) {
        let button = |pressed| Event::PointerButton {
            pos: from,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        self.frame(vec![Event::PointerMoved(from)]);
        self.frame(vec![button(true)]);
        let (mut times, mut results) = (Vec::new(), Vec::new());
        for n in 0..FRAMES_TIMED {
            let way = (n as f32 / 60.0 * std::f32::consts::TAU).sin();
            times.push(self.frame(vec![Event::PointerMoved(from + way * reach)]).0);
            results.extend(
                self.app
                    .tracking()
                    .map(|tracking| unstable::run_of(tracking).timings.search_ms),
            );
        }
        self.frame(vec![button(false), Event::PointerGone]);
        results.dedup();
        println!(
            "{what}: median {:.2} ms, 95th percentile {:.2}, worst {:.2}; {} results shown",
            median(&times),
            quantile(&times, 0.95),
            quantile(&times, 1.0),
            results.len()
        );
        self.settle();
    }
}

fn main() {
    let mut window = Window::open();
    window.settle();
    let tracking = window.app.tracking().expect("the scene is tracked").clone();
    println!(
        "{} vectors by {}, drawn by {}",
        tracking.vectors().len(),
        unstable::run_of(&tracking).engine_label(),
        window.graphics.adapter.get_info().name
    );
    let (map, slider) = (window.find("Map of the frames"), window.find("Search box"));
    let (handle, along) = (slider.lerp_inside(vec2(0.6, 0.5)), vec2(0.06 * slider.width(), 0.0));

    window.drag("Panning the whole scene", map.center(), vec2(200.0, 100.0));
    window.drag("Dragging the search box", handle, along);
    (0..3).for_each(|_| window.press(Key::Z, Modifiers::NONE));
    window.drag("Panning at about 1:1", map.center(), vec2(400.0, 300.0));
    window.press(Key::F, Modifiers::NONE);
    window.press(Key::D, Modifiers::NONE);
    window.drag("Panning with the residual", map.center(), vec2(200.0, 100.0));
    window.press(Key::D, Modifiers::NONE);
    window.press(Key::Num2, Modifiers::COMMAND);
    window.drag("Dragging the search box in Tune", handle, along);
    window.press(Key::Num3, Modifiers::COMMAND);
    window.drag("Dragging the search box in Code", handle, along);
    println!(
        "At rest it {}",
        if window.settle() {
            "REPAINTS"
        } else {
            "asks for no frame"
        }
    );
}
