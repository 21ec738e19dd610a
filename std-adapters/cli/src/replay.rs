use std::io::{self, Write};
use std::path::PathBuf;

use feedline::device::Replay;
use feedline::printable;
use feedline::recipe::Lock;

use crate::allow::Allow;
use crate::model::ModelFlags;
use crate::print::{self, count};

const MAX_PRINTED_LOSSES: usize = 20;

/// Check a device's capture against the desktop's pipeline, window by window
///
/// With --model or --input, the device's scale and zero point are checked too.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  feedline replay out/recipe.lock capture.tfrecord --model model.tflite"
)]
pub struct Args {
    /// The recipe.lock of the build that the model was trained on
    lock: PathBuf,

    /// What the firmware's capture wrote
    capture: PathBuf,

    #[command(flatten)]
    model: ModelFlags,

    #[command(flatten)]
    allow: Allow,
}

pub fn run(args: Args) -> feedline::Result<()> {
    args.model.check_usage();
    let lock = args.allow.open(&args.lock)?;
    let model = args.model.open(&lock)?;
    let replay = Replay::run(&lock, &args.capture, model.as_ref())?;
    print::warnings(&Vec::from_iter(replay.findings.iter().filter(|it| !it.stops()).cloned()));
    print_replay(&replay, &lock, &mut io::stdout().lock())?;
    replay.verdict()?;
    let unchecked = if model.is_none() {
        " (the model's scale and zero point need --model or --input)"
    } else {
        ""
    };
    Ok(writeln!(io::stdout(), "the device computes the desktop's bytes{unchecked}")?)
}

fn print_rejoin(replay: &Replay, lock: &Lock, out: &mut impl Write) -> io::Result<()> {
    let Some(rejoin) = &replay.rejoin else {
        let unchecked = "joined frames: not checked, as the capture does not have the sensors' own";
        return if lock.alignment().is_some() { writeln!(out, "{unchecked}") } else { Ok(()) };
    };
    let [same, differing] = [rejoin.frames_agreeing, rejoin.frames_differing].map(count);
    let lost =
        rejoin.lost.iter().map(|(name, lost)| format!("`{}` {}", printable(name), count(*lost)));
    let lost = Vec::from_iter(lost).join(", ");
    writeln!(out, "joined frames: {same} the same, {differing} different; lost by {lost}")
}

fn print_replay(replay: &Replay, lock: &Lock, out: &mut impl Write) -> io::Result<()> {
    let [frames, lost, dropped] =
        [replay.frames, replay.frames_lost, replay.frames_not_captured].map(count);
    writeln!(
        out,
        "frames: {frames} captured, {lost} lost on the device, {dropped} dropped from the capture"
    )?;
    for loss in replay.losses.iter().take(MAX_PRINTED_LOSSES) {
        writeln!(
            out,
            "  before frame {}: {} lost, {} dropped",
            loss.before_frame, loss.lost, loss.not_captured
        )?;
    }
    if replay.losses.len() > MAX_PRINTED_LOSSES {
        writeln!(out, "  and in more places")?;
    }
    print_rejoin(replay, lock, out)?;
    print::rate(out, replay.measured_rate_hz, lock.rate_hz())?;
    let [same, differing, unchecked] =
        [replay.windows_agreeing, replay.windows_differing, replay.windows_unchecked].map(count);
    writeln!(
        out,
        "windows: {same} the same, {differing} different, {unchecked} not wholly captured"
    )?;
    if !replay.detections.is_empty() {
        let [same, differing, unchecked] =
            [replay.scores_agreeing, replay.scores_differing, replay.scores_unchecked].map(count);
        writeln!(
            out,
            "detector: {same} windows the same, {differing} different, {unchecked} not checked"
        )?;
        let found = lock.labels().iter().zip(&replay.detections).filter(|(_, times)| **times > 0);
        for (label, &times) in found {
            writeln!(out, "  detections of {}: {}", printable(label), count(times))?;
        }
    }
    if let Some(disagreement) = replay.first_disagreement {
        writeln!(out, "first difference: {disagreement}")?;
    }
    replay
        .differences
        .iter()
        .try_for_each(|difference| writeln!(out, "{}", printable(&difference.to_string())))
}
