//! One request to a server, tried again when that may help, and never waited on for long.

use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use std::io::{ErrorKind, Read};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use ureq::tls::{RootCerts, TlsConfig};

const MAX_ATTEMPTS: u32 = 5;
/// Fewer, since each has already cost a whole timeout.
const MAX_STALLS: u32 = 3;
/// It doubles with each attempt.
const FIRST_PAUSE: Duration = Duration::from_millis(400);
/// How soon a cancellation is noticed.
const GLANCE: Duration = Duration::from_millis(50);
const CHUNK_BYTES: usize = 1 << 16;

pub enum Failure {
    Stalled,
    /// The next attempt may well work.
    Passing(String),
    Lasting(String),
    /// It is no fault of the server's.
    Ours(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Ours(error)
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        let is_passing = match &error {
            ureq::Error::Timeout(_) => return Self::Stalled,
            ureq::Error::StatusCode(code) => matches!(code, 408 | 429 | 500 | 502 | 503 | 504),
            ureq::Error::Io(cause) => matches!(
                cause.kind(),
                ErrorKind::ConnectionReset
                    | ErrorKind::ConnectionAborted
                    | ErrorKind::BrokenPipe
                    | ErrorKind::UnexpectedEof
            ),
            _ => false,
        };
        (if is_passing { Self::Passing } else { Self::Lasting })(error.to_string())
    }
}

pub struct Line<'a> {
    agent: ureq::Agent,
    timeout: Duration,
    progress: &'a Progress,
}

impl<'a> Line<'a> {
    /// `timeout` is the longest that a server may stay silent.
    pub fn new(timeout: Duration, progress: &'a Progress) -> Self {
        let config = ureq::Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_per_read(Some(timeout))
            .timeout_per_write(Some(timeout));
        Self {
            agent: config.build().into(),
            timeout,
            progress,
        }
    }

    /// Hands over a response's body piece by piece. Another thread waits on the server, so that this one can stop.
    pub fn get(&self, url: String, mut take: impl FnMut(&[u8]) -> Result<(), Failure>) -> Result<(), Failure> {
        let (agent, (sender, pieces)) = (self.agent.clone(), mpsc::sync_channel(4));
        std::thread::spawn(move || {
            let relay = || -> Result<(), Failure> {
                let mut body = agent.get(url).call()?.into_body().into_reader();
                let mut chunk = vec![0; CHUNK_BYTES];
                loop {
                    let length = body.read(&mut chunk).map_err(|cause| match ureq::Error::from(cause) {
                        ureq::Error::Timeout(_) => Failure::Stalled,
                        cause => Failure::Passing(format!("it was cut short ({cause})")),
                    })?;
                    if length == 0 || sender.send(Ok(chunk[..length].to_vec())).is_err() {
                        return Ok(());
                    }
                }
            };
            _ = relay().map_err(|failure| sender.send(Err(failure)));
        });
        loop {
            self.progress.check()?;
            match pieces.recv_timeout(GLANCE) {
                Ok(piece) => take(&piece?)?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
        }
    }

    /// `doing` begins the message if every attempt fails.
    pub fn persist<T>(&self, doing: &str, mut attempt: impl FnMut() -> Result<T, Failure>) -> Result<T> {
        let (mut attempts, mut stalls) = (0, 0);
        loop {
            attempts += 1;
            let cause = match attempt() {
                Ok(done) => return Ok(done),
                Err(Failure::Ours(error)) => return Err(error),
                Err(Failure::Lasting(cause)) => return Err(Error::Network(format!("{doing} failed: {cause}"))),
                Err(Failure::Passing(cause)) => cause,
                Err(Failure::Stalled) => {
                    stalls += 1;
                    format!("it stalled, and timed out after {} s", self.timeout.as_secs_f64())
                }
            };
            if attempts == MAX_ATTEMPTS || stalls == MAX_STALLS {
                return Err(Error::Network(format!("{doing} failed {attempts} times: {cause}")));
            }
            // Some chance in it keeps many clients from all coming back at once.
            let pause = FIRST_PAUSE.mul_f64(f64::from(1 << (attempts - 1)) * (1.0 + fastrand::f64() / 4.0));
            self.progress.announce(format!(
                "{doing}: {cause}; trying again in {:.1} s",
                pause.as_secs_f64()
            ));
            let until = Instant::now() + pause;
            while Instant::now() < until {
                self.progress.check()?;
                std::thread::sleep(GLANCE);
            }
        }
    }
}
