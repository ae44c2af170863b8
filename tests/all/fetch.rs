//! Downloads, against servers on loopback that these tests start.

use crate::fixtures::abi;
use crate::support::{Folder, drifting};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Instant;

const WANTED: &str = "fetch --satellite 16 --sector meso1 --time 2024-10-09T18:02 --out goes";

fn key(band: usize, hour: usize, minute: usize) -> String {
    format!(
        "ABI-L1b-RadM/2024/283/{hour}/OR_ABI-L1b-RadM1-M6C{band:02}_G16_s2024283{hour}{minute:02}205_e2024283_c2024283.nc"
    )
}

struct Moto(Child, String);

impl Moto {
    /// Its listings come in pages of two.
    fn start() -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut command = Command::new("moto_server");
        command
            .args(["-H", "127.0.0.1", "-p", &address.port().to_string()])
            .env("MOTO_S3_DEFAULT_MAX_KEYS", "2")
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let moto = Self(
            command.spawn().expect("moto_server is on the PATH"),
            format!("http://{address}"),
        );
        assert!((0..600).any(|_| {
            TcpStream::connect(address)
                .inspect_err(|_| std::thread::sleep(std::time::Duration::from_millis(100)))
                .is_ok()
        }));
        moto
    }

    fn put(&self, path: &str, bytes: &[u8]) {
        ureq::put(format!("{}/noaa-goes16{path}", self.1))
            .header("x-amz-acl", "public-read")
            .content_type("application/octet-stream")
            .send(bytes)
            .unwrap();
    }
}

impl Drop for Moto {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
#[ignore = "needs moto_server"]
fn frames_are_found_across_pages_and_hours_and_kept() {
    let (moto, folder) = (Moto::start(), Folder::new());
    let wanted = format!("{WANTED} --endpoint {}", moto.1);
    folder.fails(1, &wanted, &["listing in noaa-goes16", "404"]);
    moto.put("", &[]);
    folder.fails(1, &wanted, &["has 0 frames of band 13"]);

    for (time, (hour, minute)) in [(17, 58), (17, 59), (18, 0), (18, 1), (18, 2), (18, 3)]
        .into_iter()
        .enumerate()
    {
        let counts: Vec<i16> = drifting([60, 60], [2, 0], time as isize)
            .iter()
            .map(|value| (100.0 * value) as i16)
            .collect();
        [8, 13]
            .into_iter()
            .for_each(|band| moto.put(&format!("/{}", key(band, hour, minute)), &abi([60, 60], &counts, time)));
    }
    let (paths, _) = folder.run(&format!("{wanted} --count 4"));
    let names =
        [(17, 59), (18, 0), (18, 1), (18, 2)].map(|(hour, minute)| format!("goes/{}", &key(13, hour, minute)[25..]));
    assert_eq!(paths.lines().collect::<Vec<_>>(), names);
    let modified = || folder.path(&names[3]).metadata().unwrap().modified().unwrap();
    let before = modified();
    assert!(folder.json(&format!("track $(nephoscope {wanted})"))["counts"]["ok"] == 4 && modified() == before);
}

#[derive(Clone, Copy)]
enum Reply {
    /// So many of a frame's 100 bytes, and then the line is closed.
    Bytes(usize),
    /// Half of them, and then silence.
    Stall,
    Status(u16),
}

type Requests = Arc<Mutex<Vec<(Instant, String)>>>;

/// Lists these keys, and gives the replies in turn for their frames, repeating the last. A real server cannot be made
/// to misbehave so.
fn faulty_server(keys: Vec<String>, replies: &'static [Reply]) -> (String, Requests) {
    let (listener, requests) = (TcpListener::bind("127.0.0.1:0").unwrap(), Requests::default());
    let (endpoint, seen) = (format!("http://{}", listener.local_addr().unwrap()), requests.clone());
    let contents: String = keys
        .iter()
        .map(|key| format!("<Contents><Key>{key}</Key><Size>100</Size></Contents>"))
        .collect();
    let listing =
        format!("<ListBucketResult xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">{contents}</ListBucketResult>");
    std::thread::spawn(move || {
        let (mut replies, mut stalled) = (replies.iter().chain(replies.last().into_iter().cycle()), Vec::new());
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            seen.lock().unwrap().push((Instant::now(), head[0].clone()));
            let reply = (!head[0].contains("list-type")).then(|| *replies.next().unwrap());
            let (status, length, body) = match reply {
                None => (200, listing.len(), listing.clone()),
                Some(Reply::Bytes(sent)) => (200, 100, "x".repeat(sent)),
                Some(Reply::Stall) => (200, 100, "x".repeat(50)),
                Some(Reply::Status(status)) => (status, 0, String::new()),
            };
            _ = write!(
                stream,
                "HTTP/1.1 {status} S\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
            );
            stalled.extend(matches!(reply, Some(Reply::Stall)).then_some(stream));
        }
    });
    (endpoint, requests)
}

fn one_frame(replies: &'static [Reply]) -> (String, Requests) {
    let (endpoint, requests) = faulty_server(vec![key(13, 18, 0)], replies);
    (format!("{WANTED} --count 1 --endpoint {endpoint}"), requests)
}

#[test]
fn passing_failures_are_tried_again_after_a_growing_pause_and_lasting_ones_are_not() {
    let (folder, (wanted, requests)) = (
        Folder::new(),
        one_frame(&[
            Reply::Status(503),
            Reply::Bytes(60),
            Reply::Status(500),
            Reply::Bytes(100),
        ]),
    );
    assert_eq!(folder.read(folder.run(&wanted).0.trim()), "x".repeat(100));
    let pauses: Vec<_> = requests.lock().unwrap()[1..]
        .windows(2)
        .map(|pair| (pair[1].0 - pair[0].0).as_secs_f64())
        .collect();
    assert!(
        pauses.len() == 3 && pauses.iter().zip([0.4, 0.8, 1.6]).all(|(pause, least)| *pause >= least),
        "{pauses:?}"
    );

    let (wanted, requests) = one_frame(&[Reply::Status(403)]);
    Folder::new().fails(1, &wanted, &["403"]);
    assert_eq!(requests.lock().unwrap().len(), 2);
}

#[test]
fn a_stalled_download_times_out_or_is_interrupted_and_leaves_no_file() {
    let (folder, (wanted, _)) = (Folder::new(), one_frame(&[Reply::Stall]));
    folder.fails(1, &format!("{wanted} --timeout 0.3"), &["failed 3 times", "stalled"]);
    assert!(folder.list("goes").is_empty());
    let once_begun = "until [ -n \"$(ls -A goes)\" ]; do sleep 0.05; done";
    folder.exits(
        143,
        &format!("nephoscope {wanted} --timeout 900 & {once_begun}; kill $!; wait $!"),
    );
    assert!(folder.list("goes").is_empty());
}

#[test]
fn the_satellite_is_the_one_that_was_on_station() {
    for (flags, bucket) in [
        ("--time 2025-04-06T12:00", "goes16"),
        ("--time 2025-04-08T12:00", "goes19"),
        ("--time 2022-06-01T12:00 --satellite west", "goes17"),
        ("--time 2024-06-01T12:00 --satellite west", "goes18"),
        ("--time 2024-06-01T12:00 --satellite 19", "goes19"),
    ] {
        let (endpoint, requests) = faulty_server(Vec::new(), &[Reply::Status(404)]);
        Folder::new().fails(1, &format!("fetch {flags} --endpoint {endpoint}"), &["has 0 frames"]);
        assert!(
            requests.lock().unwrap()[0]
                .1
                .starts_with(&format!("GET /noaa-{bucket}/")),
            "{flags}"
        );
    }
}

#[test]
fn a_cut_download_leaves_no_file() {
    let folder = Folder::new();
    folder.fails(
        1,
        &one_frame(&[Reply::Bytes(60)]).0,
        &["downloading OR_ABI", "cut short"],
    );
    assert!(folder.list("goes").is_empty());
}

#[test]
fn keys_from_the_server_cannot_choose_a_path() {
    let (folder, name) = (Folder::new(), key(13, 18, 1)[25..].to_owned());
    let keys = vec![
        format!("../{name}"),
        format!("x/..\\{name}"),
        format!("x%2F..%2F{name}"),
        format!("/tmp/elsewhere/{}", &key(13, 18, 0)[25..]),
    ];
    let (paths, _) = folder.run(&format!(
        "{WANTED} --count 1 --endpoint {}",
        faulty_server(keys, &[Reply::Bytes(100)]).0
    ));
    assert_eq!(
        (paths.trim(), folder.list("")),
        (&format!("goes/{}", &key(13, 18, 0)[25..])[..], vec!["goes".into()])
    );
}
