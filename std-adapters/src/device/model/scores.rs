//! Which of a model's outputs a detector takes, and whether it can.

use super::checks::len;
use super::traits::ScoreType;
use super::{Model, ModelOutput, ScoreKind};
use crate::event::Detector;
use crate::{Error, Result};

/// The greatest probability that eight bits hold.
const MOST_IN_256THS: f64 = 255.0 / 256.0;

impl Model {
    /// The output whose scores go to `detector`, and their type. A model that was described, and
    /// not read, is taken to have one output of its input's type.
    pub(crate) fn scores_for(&self, detector: &Detector<'_>) -> Result<(usize, ScoreType)> {
        self.find_scores(detector).map_err(|error| self.path.iter().fold(error, Error::in_file))
    }

    fn find_scores(&self, detector: &Detector<'_>) -> Result<(usize, ScoreType)> {
        let Some(outputs) = &self.outputs else {
            return Ok((0, self.quantizer.map_or(ScoreType::Float32, |_| ScoreType::Int8)));
        };
        let labels = detector.labels();
        let with_len = |wanted| {
            let fitting =
                outputs.iter().enumerate().filter(|(_, it)| len(&it.shape) == Some(wanted));
            fitting.collect::<Vec<_>>()
        };
        let (at, ModelOutput { scores, score_type, .. }) = match (&*with_len(labels), &*with_len(1))
        {
            (&[only], _) => only,
            ([], &[only]) if labels == 2 && detector.classes().eq([1]) => only,
            ([], [_]) if labels == 2 => {
                let cause = "the model's one score is that of the second label, so only that can be detected";
                let remedy = "list the event second in `labels` under [input] and train again, or give the model two outputs";
                return Err(Error::config(cause).with_remedy(remedy));
            }
            _ => {
                let cause = format!(
                    "the detector needs one output with a score for each of {labels} labels"
                );
                return Err(Error::config(cause));
            }
        };
        let cause = match score_type {
            _ if *scores == Some(ScoreKind::Logits) => "its scores are logits",
            None => "its scores are neither floats nor 256ths",
            Some(score_type) => return Ok((at, *score_type)),
        };
        let error = Error::config(format!("the detector takes probabilities, and {cause}"));
        Err(error.with_remedy("end the model with a softmax or a sigmoid"))
    }
}

impl ScoreType {
    /// Fails if no mean of such scores can reach `threshold`.
    pub(crate) fn check_reach(self, threshold: f64) -> Result<()> {
        let cause =
            format!("8-bit scores are at most 0.996, so a `threshold` of {threshold} never fires");
        let error =
            Error::config(cause).with_remedy("lower it, and raise `average` under [detect]");
        (self == Self::Float32 || threshold <= MOST_IN_256THS).then_some(()).ok_or(error)
    }
}
