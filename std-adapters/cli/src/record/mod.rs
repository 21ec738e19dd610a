mod meter;
mod port;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use feedline::{Error, ErrorKind, Result, printable};

use crate::{interrupt, print, progress};
use meter::Meter;
use port::Port;

/// Save a serial port's bytes unchanged, be they lines of text or a capture
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  feedline record /dev/ttyACM0 --baud 115200 --seconds 60 -o walk.csv"
)]
pub struct Args {
    /// The port, such as /dev/ttyACM0 or COM3
    port: PathBuf,

    /// Its bits a second. It is read as 8N1, with no flow control
    #[arg(long, default_value_t = 115_200, value_parser = clap::value_parser!(u32).range(1..))]
    baud: u32,

    /// Stop after this long, and not only at Ctrl-C
    #[arg(long, value_name = "N", value_parser = seconds)]
    seconds: Option<Duration>,

    /// A file that is not there yet
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number above 0")
}

pub fn run(args: Args) -> Result<()> {
    let is_interrupted = interrupt::flag_on_ctrl_c();
    // Opening a port resets many boards, so do not if the file is in the way.
    if args.output.symlink_metadata().is_ok() {
        let error = Error::new(ErrorKind::Config, "it is there already, and is never replaced");
        return Err(error.in_file(&args.output).with_remedy("name another file"));
    }
    let port = Port::open(&args.port, args.baud).map_err(in_file(&args.port))?;
    let mut file = File::create_new(&args.output).map_err(in_file(&args.output))?;

    let mut meter = Meter::new();
    let outcome = copy(&port, &mut file, &args, &mut meter, is_interrupted);
    if meter.bytes == 0 {
        fs::remove_file(&args.output).map_err(in_file(&args.output))?;
        let error = Error::new(ErrorKind::Data, "nothing came").in_file(&args.port);
        return outcome.and(Err(error.with_remedy("check that the device is sending")));
    }
    if meter.is_garbled() {
        print::diagnostic("warning", "this is neither text nor a capture; check --baud");
    }
    writeln!(io::stdout(), "wrote {}: {meter}", printable(&args.output.to_string_lossy()))?;
    outcome
}

/// Each piece is written as it comes, so that it is kept however the program ends.
fn copy(
    port: &Port,
    file: &mut File,
    args: &Args,
    meter: &mut Meter,
    is_interrupted: &AtomicBool,
) -> Result<()> {
    use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
    let (start, mut piece, mut show) = (Instant::now(), [0; 4096], progress::of_recording());
    while !is_interrupted.load(Relaxed) && args.seconds.is_none_or(|end| start.elapsed() < end) {
        match port.read(&mut piece) {
            Ok(len @ 1..) => {
                file.write_all(&piece[..len]).map_err(in_file(&args.output))?;
                meter.add(&piece[..len], start.elapsed().as_secs_f64());
            }
            Err(error) if matches!(error.kind(), Interrupted | TimedOut | WouldBlock) => {}
            gone => {
                let cause = gone.err().map_or("it was closed".to_owned(), |it| it.to_string());
                let error = Error::new(ErrorKind::Io, format!("the port has gone: {cause}"));
                return Err(error.in_file(&args.port));
            }
        }
        show(meter.to_string());
    }
    Ok(())
}

fn in_file(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::from(error).in_file(path)
}
