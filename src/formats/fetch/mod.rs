//! Downloads GOES-R ABI L1b frames from NOAA's public S3 buckets. It is the program's only use of the network.

mod satellite;
mod transfer;

pub use satellite::Satellite;

use crate::base::atomic;
use crate::base::error::{Error, Result};
use crate::base::named::named;
use crate::base::progress::Progress;
use crate::base::storage;
use jiff::{SignedDuration, Timestamp, civil, tz};
use rusty_s3::actions::ListObjectsV2;
use rusty_s3::{Bucket, S3Action, UrlStyle};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::Duration;
use transfer::{Failure, Line};

pub const DEFAULT_ENDPOINT: &str = "https://s3.us-east-1.amazonaws.com";
/// Enough for the most full disks that may be asked for.
const MAX_HOURS_BACK: i32 = 100;
/// After this many hours in a row with no frame, there are no more to be had.
const MAX_EMPTY_HOURS: usize = 6;
const MAX_PAGES: usize = 1000;
/// Past any real listing, and any real frame.
const MAX_PAGE_BYTES: usize = 10 << 20;
const MAX_FRAME_BYTES: u64 = 4 << 30;
/// How long a server may stay silent, unless the user says.
pub const USUAL_TIMEOUT: Duration = Duration::from_secs(15);
/// Unsigned requests do not expire, but the client asks for a time.
const VALIDITY: Duration = Duration::from_secs(3600);

named! {
    pub enum Sector {
        /// The full disk, every 10 minutes
        Full = "full",
        /// The contiguous United States (or the Pacific, from GOES-West), every 5 minutes
        Conus = "conus",
        /// The first mesoscale sector, every minute
        Meso1 = "meso1",
        /// The second
        Meso2 = "meso2",
    }
}

impl Sector {
    /// As in NOAA's file names.
    pub fn code(self) -> &'static str {
        match self {
            Self::Full => "F",
            Self::Conus => "C",
            Self::Meso1 => "M1",
            Self::Meso2 => "M2",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub satellite: Satellite,
    pub sector: Sector,
    pub band: u8,
    /// `latest`, or a time in UTC at or before which the last frame starts.
    pub time: String,
    pub count: u16,
    pub endpoint: String,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            satellite: Satellite::East,
            sector: Sector::Conus,
            band: 13,
            time: "latest".into(),
            count: 3,
            endpoint: DEFAULT_ENDPOINT.into(),
        }
    }
}

impl Request {
    fn until(&self) -> Result<Timestamp> {
        let text = self.time.trim();
        let in_utc = || tz::Offset::UTC.to_timestamp(text.parse::<civil::DateTime>().ok()?).ok();
        let until = if text == "latest" {
            Some(Timestamp::now())
        } else {
            text.parse().ok().or_else(in_utc)
        };
        let unreadable = || format!("the time \"{text}\" is neither latest nor of the form 2024-10-09T18:00");
        until
            .filter(|time| time.as_second() > 0)
            .ok_or_else(|| Error::Settings(unreadable()))
    }
}

pub fn default_folder() -> PathBuf {
    storage::cache_folder().join("goes")
}

struct Object {
    key: String,
    /// The key's last part, which holds nothing that could lead out of a folder.
    name: String,
    start: Timestamp,
    bytes: Option<u64>,
}

struct Client<'a> {
    request: &'a Request,
    bucket: Bucket,
    satellite: u8,
    line: Line<'a>,
    progress: &'a Progress,
}

/// Returns the files in time order. Those already in the folder are not downloaded again.
pub fn fetch(request: &Request, folder: &Path, timeout: Duration, progress: &Progress) -> Result<Vec<PathBuf>> {
    let until = request.until()?;
    let satellite = request.satellite.number_at(until);
    let bad_endpoint = |cause: String| {
        Error::Settings(format!(
            "the endpoint \"{}\" is not a usable URL: {cause}",
            request.endpoint
        ))
    };
    let url = request
        .endpoint
        .parse()
        .map_err(|cause| bad_endpoint(format!("{cause}")))?;
    let bucket = Bucket::new(url, UrlStyle::Path, format!("noaa-goes{satellite}"), "us-east-1");
    let client = Client {
        request,
        bucket: bucket.map_err(|cause| bad_endpoint(cause.to_string()))?,
        satellite,
        line: Line::new(timeout, progress),
        progress,
    };

    let objects = client.find(until)?;
    std::fs::create_dir_all(folder).map_err(|cause| Error::file(folder, cause))?;
    let fetch_one = |(nth, object): (usize, &Object)| {
        let path = folder.join(&object.name);
        if !path.metadata().is_ok_and(|kept| Some(kept.len()) == object.bytes) {
            progress.say(format!("Downloading frame {} of {}", nth + 1, objects.len()));
            client.download(object, &path, nth, objects.len())?;
        }
        Ok(path)
    };
    objects.iter().enumerate().map(fetch_one).collect()
}

impl Client<'_> {
    fn describe(&self, doing: &str) -> String {
        format!("{doing} in {} at {}", self.bucket.name(), self.request.endpoint)
    }

    fn find(&self, until: Timestamp) -> Result<Vec<Object>> {
        let count = usize::from(self.request.count);
        let (mut found, mut empty_hours) = (Vec::new(), 0);
        for hour in (0..MAX_HOURS_BACK).map(|back| until - SignedDuration::from_hours(1) * back) {
            let listed = self.list(hour)?;
            empty_hours = if listed.is_empty() { empty_hours + 1 } else { 0 };
            // A scan begins some seconds into its minute.
            found.extend(
                listed
                    .into_iter()
                    .filter(|object| object.start.as_second() / 60 <= until.as_second() / 60),
            );
            found.sort_by_key(|object| object.start);
            found.dedup_by_key(|object| object.start);
            if found.len() >= count {
                return Ok(found.split_off(found.len() - count));
            }
            if empty_hours == MAX_EMPTY_HOURS {
                break;
            }
        }
        let (satellite, Request { band, sector, .. }) = (self.satellite, self.request);
        Err(Error::Network(format!(
            "GOES-{satellite} has {} frames of band {band}, sector {sector:?}, in the hours up to {until:.0}, not {count}",
            found.len()
        )))
    }

    fn list(&self, hour: Timestamp) -> Result<Vec<Object>> {
        self.progress
            .say(format!("Listing {} UTC", hour.strftime("%Y-%m-%d %H:00")));
        let sector = self.request.sector.code();
        let prefix = format!(
            "ABI-L1b-Rad{}/{}/OR_ABI-L1b-Rad{sector}-",
            &sector[..1],
            hour.strftime("%Y/%j/%H")
        );
        let (mut objects, mut token) = (Vec::new(), None::<String>);
        for _ in 0..MAX_PAGES {
            self.progress.check()?;
            let mut action = self.bucket.list_objects_v2(None);
            action.with_prefix(&prefix);
            token
                .take()
                .into_iter()
                .for_each(|token| action.with_continuation_token(token));
            let page = self.line.persist(&self.describe("listing"), || {
                let mut bytes = Vec::new();
                self.line.get(action.sign(VALIDITY).into(), |piece| {
                    bytes.extend_from_slice(piece);
                    (bytes.len() <= MAX_PAGE_BYTES)
                        .then_some(())
                        .ok_or(Failure::Lasting("it is too long".into()))
                })?;
                ListObjectsV2::parse_response(&String::from_utf8_lossy(&bytes))
                    .map_err(|cause| Failure::Lasting(format!("the answer is not a listing ({cause})")))
            })?;
            objects.extend(
                page.contents
                    .into_iter()
                    .filter_map(|listed| self.wanted(listed.key, listed.size)),
            );
            token = page.next_continuation_token;
            if token.is_none() {
                return Ok(objects);
            }
        }
        Err(Error::Network(format!(
            "{} failed: it never ends",
            self.describe("listing")
        )))
    }

    /// From a key that ends as `OR_ABI-L1b-RadC-M6C13_G19_s20251231801172_e..._c....nc`.
    fn wanted(&self, key: String, bytes: Option<u64>) -> Option<Object> {
        // Listings may come with their keys URL-encoded, and these keys have only their slashes to encode.
        let key = key.replace("%2F", "/");
        let name = key.rsplit('/').next()?.to_owned();
        let is_plain = name.starts_with("OR_ABI")
            && name.ends_with(".nc")
            && name.bytes().all(|c| c.is_ascii_alphanumeric() || b"_-.".contains(&c));
        let (_, times) = name
            .split_once(&format!("C{:02}_G{}_s", self.request.band, self.satellite))
            .filter(|_| is_plain && !key.contains(".."))?;
        let start = tz::Offset::UTC
            .to_timestamp(civil::DateTime::strptime("%Y%j%H%M%S", times.get(..13)?).ok()?)
            .ok()?;
        Some(Object {
            key,
            name,
            start,
            bytes,
        })
    }

    fn download(&self, object: &Object, path: &Path, nth: usize, count: usize) -> Result<()> {
        let attempt = || {
            let mut failure = None;
            let written = atomic::write(path, |out| {
                let mut received = 0;
                let fetched = self.line.get(
                    self.bucket.get_object(None, &object.key).sign(VALIDITY).into(),
                    |piece| {
                        received += piece.len() as u64;
                        if received > object.bytes.unwrap_or(MAX_FRAME_BYTES) {
                            return Err(Failure::Lasting("more bytes came than its listed size".into()));
                        }
                        out.write_all(piece).map_err(|cause| Error::file(path, cause))?;
                        let thousandths = (1000 * received / object.bytes.unwrap_or(u64::MAX).max(1)) as usize;
                        Ok(self.progress.advance(1000 * nth + thousandths, 1000 * count)?)
                    },
                );
                let is_short = object.bytes.is_some_and(|bytes| bytes != received);
                let short = || Failure::Passing(format!("{received} bytes came, which is not its listed size"));
                failure = fetched.err().or(is_short.then(short));
                failure
                    .as_ref()
                    .map_or(Ok(()), |_| Err(std::io::ErrorKind::Interrupted.into()))
            });
            failure.map_or(written.map_err(Failure::Ours), Err)
        };
        self.line
            .persist(&self.describe(&format!("downloading {}", object.name)), attempt)
    }
}
