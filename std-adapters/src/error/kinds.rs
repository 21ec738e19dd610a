//! Every kind of finding, declared once. The command, Python and the manual's table come from here.

use std::str::FromStr;

use super::Error;
use crate::names;

/// What a kind of finding does to the command that finds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// The data set would be wrong, so `build` stops.
    StopsBuild,
    /// The device would be wrong, so `export` and `replay` stop.
    StopsDevice,
    /// The result is right, though it may not be what was meant.
    Warns,
}

macro_rules! kinds {
    ($($effect:ident { $($kind:ident $name:literal: $meaning:literal, $remedy:literal;)+ })+) => {
        /// A kind of [`Finding`](super::Finding). It parses from its name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum FindingKind {
            $($(#[doc = $meaning] $kind,)+)+
        }

        impl FindingKind {
            /// Every kind, in the order of the manual.
            pub const ALL: &[Self] = &[$($(Self::$kind,)+)+];

            const DECLARED: &[(&str, Effect, &str, &str)] =
                &[$($(($name, Effect::$effect, $meaning, $remedy),)+)+];
        }
    };
}

kinds! {
    StopsBuild {
        ExtensionCase "extension-case":
            "a pattern passes over a file only for the letter case of its extension",
            "add a pattern for such files, or move them away";
        EmptyLog "empty-log":
            "a log gives no row, or none with a label",
            "mend it, or leave it out of `files`";
        BlankLines "blank-lines":
            "windows would run across blank lines, in a log with no clock or counter",
            "set `split_at_blank_lines` under [input] to say whether such a line starts a new recording";
        Units "units":
            "two logs state different units for one channel",
            "convert the logs to one unit";
        Outliers "outliers":
            "one repeated value, or a few lone ones, lie 32 times as far out as all other readings",
            "mend the log, or list a value that stands for no reading in `missing` under [input]";
        ClockChannel "clock-channel":
            "a channel is named as a clock or a counter, and only rises",
            "take it out of `channels`";
        Rate "rate":
            "a log's timestamps are 5% from `rate_hz`, or those of 256 rows are 10% from it",
            "check `rate_hz` and `time_unit`, or set `resample = \"linear\"` under [input]";
        WovenSensors "woven-sensors":
            "rows take turns as those of several sensors do, or share timestamps in twos or threes",
            "choose one sensor's rows with `where` under [input]";
        Backwards "backwards":
            "a log's time runs backwards more often than forwards",
            "sort the log with its oldest row first";
        Gaps "gaps":
            "gaps leave most of a log's rows in pieces that are shorter than a window",
            "raise `jitter` under [input] if the timestamps are uneven, or lower `size`";
        Overlap "overlap":
            "a third of a joined log has no partner in time, or the logs' recordings do not pair up",
            "check that the logs are partners, and each one's `time` and `time_unit`";
        MissingLabels "missing-labels":
            "a log has no table of intervals though the others have, or no row in a table of labels",
            "give it a table, which may have only its header, or leave it out of `files`";
        StrayIntervals "stray-intervals":
            "most of a log's intervals hold no row, or one fits several trials or namesakes",
            "`start` and `end` are in the logs' time, or in rows if they have none; `time_unit` under [annotations] gives them another unit";
        LostLabels "lost-labels":
            "most of a class's intervals, or of its runs of rows, label no window",
            "lower `size` or `hop` under [window]";
        EmptyClass "empty-class":
            "a class has no train window",
            "lower `size`, hold out less, or leave the class out";
        EmptySplit "empty-split":
            "a held-out split has no window",
            "hold out more, or lower `size`";
        MostlyShort "mostly-short":
            "most rows are in recordings that are shorter than a window, and `short` is not set",
            "lower `size`, or set `short` under [window] to \"pad\" or \"skip\"";
        Padding "padding":
            "padding is over nine tenths of what windows are cut from",
            "lower `size`";
        Leak "leak":
            "the same readings are in two splits",
            "keep them in one split, or a model will score too well";
        HeldOutValue "held-out-value":
            "no row has a value that `test` or `validation` holds out, or a list names no log",
            "correct it under [split]";
        LookAlike "look-alike":
            "a value differs from a held-out one only in case, spacing or leading zeros",
            "spell them alike, or hold out both";
        HeldOutFiles "held-out-files":
            "a held-out pattern matches some logs that are named as `files` says, and some that are not",
            "narrow the pattern, or add such logs to `files`";
        Rounding "rounding":
            "rounding to 32-bit floats, or to the counts of steps or a join, errs by a tenth of a signal's deviation",
            "subtract its offset when you log it, or check `counts_per_unit` or `range` under [device]";
        Clipping "clipping":
            "the steps clip held-out floats, or they or a join clip over 1% of a sensor's readings or of their own rows",
            "check `counts_per_unit` under [device], or give a float sensor's `range` there";
        StrayBuilds "stray-builds":
            "the folder of `--folds` holds a build that is no fold by that column",
            "remove it, or choose another folder";
    }
    StopsDevice {
        UnnamedModel "unnamed-model":
            "the model's input names no lock",
            "give its input the name `data.input_name`, or `INPUT_NAME` of `load.py`; for a pretrained model, give the recipe its steps, its [scale] and the order of its `labels`";
        OtherContract "other-contract":
            "the model's input names another contract than the lock's",
            "give the lock that it was trained from, or train it on this build's windows";
        Outputs "outputs":
            "no output of the model fits the classes or the targets",
            "give the model an output for each, or give the lock that it was trained from";
        StreamingHop "streaming-hop":
            "a model with state would see frames twice, or miss some",
            "set `hop` equal to `size`";
        Int8Clipping "int8-clipping":
            "the model's int8 range clips over 1% of a channel's train values",
            "convert it again, calibrated on windows that reach the extremes, as `representative_dataset()` gives; for a pretrained model, check the steps and [scale]";
        Saturation "saturation":
            "over 1% of a channel's train values, or of a capture's, are beyond the sensor's range",
            "check the units, the sensor's range, and `counts_per_unit` under [device]";
        CoarseCounts "coarse-counts":
            "the logs are finer than the sensor's counts, and a count is over two int8 steps",
            "check `counts_per_unit` under [device], or narrow the sensor's range";
        DeviceRate "device-rate":
            "the device's clock shows a rate that is 5% from `rate_hz`, or a joined sensor's 10% from its logs'",
            "check the sensor's setting, and the ticks a second that the capture was given";
        StuckSensor "stuck-sensor":
            "a channel of a capture holds one value for far longer than it did in the logs",
            "check the sensor and its bus";
        Implausible "implausible":
            "a capture fits training far better with two axes swapped, or in another unit",
            "check the wiring and the sensor's range";
        Unchecked "unchecked":
            "under a quarter of a capture's windows, or of its joined frames, could be checked",
            "capture for longer, or through a faster sink";
    }
    Warns {
        SkippedRows "skipped-rows":
            "rows were left out: bad ones on request, a line that was cut, or a garbled timestamp", "";
        PassedOver "passed-over":
            "a line was taken for a title or for units, or for a row despite its `#`", "";
        Unfinished "unfinished":
            "sound, a capture or a file of records is cut short, damaged or longer than its header says, and all that it has was read", "";
        StepsBack "steps-back":
            "time steps back, or a row is there twice, and each such place is a gap", "";
        ShortRecordings "short-recordings":
            "some recordings are shorter than a window, and are left out",
            "lower `size`, or set `short = \"pad\"` under [window]";
        UnusedIntervals "unused-intervals":
            "a few intervals hold no row, or are only points in time", "";
        AbsentLogs "absent-logs":
            "a table of labels or a held-out list names some files that are not among the logs", "";
        UnusedLabel "unused-label":
            "no row has a label that `label_map` names", "";
        AbsentClass "absent-class":
            "a held-out split has no window of a class", "";
        OddChannel "odd-channel":
            "a channel only rises, or is the same in every train row", "";
        FewClipped "few-clipped":
            "the steps clip a few values at the sensor's range, as the device will", "";
        Guess "guess":
            "`init` or `inspect` made a guess that you should check", "";
        NoData "no-data":
            "`inspect` or `batch` found nothing to read in a file, or no record with a feature", "";
    }
}

impl FindingKind {
    /// Its name, as `allow` takes it.
    pub fn name(self) -> &'static str {
        Self::DECLARED[self as usize].0
    }

    /// What it does, unless it is allowed.
    pub fn effect(self) -> Effect {
        Self::DECLARED[self as usize].1
    }

    /// When it is found.
    pub fn meaning(self) -> &'static str {
        Self::DECLARED[self as usize].2
    }

    /// What to do about it, unless a finding says something more particular.
    pub fn remedy(self) -> Option<&'static str> {
        Some(Self::DECLARED[self as usize].3).filter(|remedy| !remedy.is_empty())
    }
}

impl FromStr for FindingKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name).ok_or_else(|| {
            let error = Error::config(format!("`{}` is no kind of finding", names::shorten(name)));
            match names::nearest(name, Self::ALL.iter().map(|kind| kind.name())) {
                Some(nearest) => error.with_remedy(format!("did you mean `{nearest}`?")),
                None => error.with_remedy("a finding that stops a command prints its kind"),
            }
        })
    }
}
