//! Downloads, against servers on loopback that these tests start.

use crate::fixtures::abi;
use crate::support::{Folder, drifting};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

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

/// Lists these keys as 100 bytes each, and sends so many of the bytes. A real server cannot be made to misbehave so.
fn faulty_server(keys: Vec<String>, sent: usize) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let contents: String = keys
        .iter()
        .map(|key| format!("<Contents><Key>{key}</Key><Size>100</Size></Contents>"))
        .collect();
    let listing =
        format!("<ListBucketResult xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">{contents}</ListBucketResult>");
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let head: Vec<String> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let (length, body) = if head[0].contains("list-type") {
                (listing.len(), listing.clone())
            } else {
                (100, "x".repeat(sent))
            };
            _ = write!(
                stream,
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
            );
        }
    });
    endpoint
}

#[test]
fn a_cut_download_leaves_no_file() {
    let folder = Folder::new();
    folder.fails(
        1,
        &format!(
            "{WANTED} --count 1 --endpoint {}",
            faulty_server(vec![key(13, 18, 0)], 60)
        ),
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
    let (paths, _) = folder.run(&format!("{WANTED} --count 1 --endpoint {}", faulty_server(keys, 100)));
    assert_eq!(
        (paths.trim(), folder.list("")),
        (&format!("goes/{}", &key(13, 18, 0)[25..])[..], vec!["goes".into()])
    );
}
