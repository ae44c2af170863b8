//! Figures for a paper, read back by other programs' parsers.

use crate::support::Folder;

const MAP: &str = "track 0.npy 1.npy 2.npy --engine cpu --dt 600 --pixel-size 2000";

fn texts(svg: &str) -> String {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.filter_map(|node| node.text()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_map_has_its_text_as_text_and_its_arrows_as_lines_at_the_size_asked_for() {
    let folder = Folder::with_frames(3);
    folder.run(&format!(
        "{MAP} --layer score --size 180x120mm --dpi 200 --svg map.svg --pdf map.pdf --png map.png"
    ));
    let (svg, from_pdf) = (folder.read("map.svg"), folder.exits(0, "pdftotext map.pdf -").0);
    for words in ["Speed, m/s", "Peak score", "Image", " km", "Target box 24 px"] {
        assert!(texts(&svg).contains(words) && from_pdf.contains(words), "{words}");
    }
    assert!(!texts(&svg).contains("thinned"));
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert_eq!(
        ["width", "height"].map(|side| document.root_element().attribute(side).unwrap()),
        ["180mm", "120mm"]
    );
    assert!(
        document
            .descendants()
            .filter(|node| node.has_tag_name("polyline"))
            .count()
            > 2 * 20
    );
    let (described, complaints) = folder.exits(0, "pdfinfo map.pdf && pdftoppm -r 20 map.pdf page");
    assert!(
        described.contains("510.2") && described.contains("340.1") && complaints.is_empty(),
        "{described}{complaints}"
    );
    assert_eq!(image::image_dimensions(folder.path("map.png")).unwrap(), (1417, 945));
}

#[test]
fn the_caption_says_when_vectors_are_thinned_and_a_dark_figure_is_dark() {
    let folder = Folder::with_frames(3);
    folder.run(&format!(
        "{MAP} --step 1 --svg map.svg --png dark.png --figure-style dark"
    ));
    assert!(texts(&folder.read("map.svg")).contains("Vectors are thinned to one in"));
    folder.run(&format!("{MAP} --png light.png"));
    let [dark, light] =
        ["dark.png", "light.png"].map(|name| image::open(folder.path(name)).unwrap().to_luma8()[(1, 1)][0]);
    assert!(dark < 40 && light == 255);
}

#[test]
fn a_frames_name_stays_text() {
    let (folder, name) = (Folder::with_frames(3), "<b>&(é)\\.npy");
    std::fs::rename(folder.path("1.npy"), folder.path(name)).unwrap();
    folder.run(&format!(
        "track 0.npy '{name}' 2.npy --engine cpu --svg map.svg --pdf map.pdf"
    ));
    assert!(texts(&folder.read("map.svg")).contains(name));
    assert!(folder.exits(0, "pdftotext map.pdf -").0.contains(name));
}

#[test]
fn charts_are_figures_too_and_sizes_past_the_limit_are_refused() {
    let folder = Folder::with_frames(3);
    folder.run("bench 0.npy 1.npy 2.npy --schedule cpu --seconds 1 --svg bench.svg --pdf bench.pdf");
    assert!(
        texts(&folder.read("bench.svg")).contains("ms") && folder.exits(0, "pdftotext bench.pdf -").0.contains("cpu")
    );
    folder.run("sweep 0.npy 1.npy 2.npy --engine cpu --sbox 16 --bbox 30 --svg study.svg");
    assert!(texts(&folder.read("study.svg")).contains("16 / 30 / 8"));
    folder.fails(
        2,
        &format!("{MAP} --size 1000x1000mm --dpi 1200 --pdf huge.pdf"),
        &["each side must be"],
    );
    folder.fails(2, &format!("{MAP} --svg map.pdf"), &["map.pdf"]);
}
