//! Whether a model's shapes, name and state fit a lock.

use super::{Model, ModelOutput};
use crate::feed::{Mismatch, Recipe};
use crate::recipe::{Contract, Lock};
use crate::window::Scale;
use crate::{Error, Finding, FindingKind, Result};

impl Model {
    /// Fails unless the input has the shape of the lock's windows. Returns what else does not fit.
    pub(in crate::device) fn findings(&self, lock: &Lock) -> Result<Vec<Finding>> {
        self.check_quantizer()?;
        self.check_shape(lock).map_err(|error| self.path.iter().fold(error, Error::in_file))?;
        let findings = [self.other_contract(lock), self.unfit_outputs(lock), self.unfit_hop(lock)];
        Ok(findings
            .into_iter()
            .flatten()
            .map(|it| self.path.iter().fold(it, Finding::in_file))
            .collect())
    }

    fn check_quantizer(&self) -> Result<()> {
        let is_valid = |quantizer| Scale::IDENTITY.with_quantizer(quantizer).is_valid();
        let error = || Error::config("the scale of the model's input must be a number above 0");
        self.quantizer.is_none_or(is_valid).then_some(()).ok_or_else(error)
    }

    fn check_shape(&self, lock: &Lock) -> Result<()> {
        let channels = lock.channels(None);
        let recipe = Recipe::<[f32], f32>::new(&channels, lock.windowing());
        let fit = match self.is_channels_first {
            true => recipe.check_channels_first_input(&self.shape, None),
            false => recipe.check_input(&self.shape, None),
        };
        let Err(mismatch) = fit else { return Ok(()) };
        if self.has_open_dimension {
            let shape = lock.window_shape();
            let remedy =
                format!("fix the time dimension, so that it is {shape:?}, and convert again");
            let cause = "the model's input has a dimension of unknown size";
            return Err(Error::config(cause).with_remedy(remedy));
        }
        let remedy = match mismatch {
            Mismatch::ChannelMajor => {
                "pass `--channels-first`, or `channels_first=True` to `feedline.Model`; or transpose inside the model"
            }
            Mismatch::TimeMajor => "leave out `--channels-first`, or `channels_first` in Python",
            _ => {
                "train the model on this build's windows, or give the lock that it was trained from"
            }
        };
        Err(Error::config(format!("{mismatch}: it is {:?}", self.shape)).with_remedy(remedy))
    }

    fn other_contract(&self, lock: &Lock) -> Option<Finding> {
        let Some(named) = self.fingerprint else {
            let cause = "the model names no lock, so it may be from another build";
            return self.outputs.is_some().then(|| FindingKind::UnnamedModel.found(cause));
        };
        let given = lock.contract();
        let differences = Contract(named).differences(Contract(given));
        let cause = format!(
            "the model was trained under the contract {named:016x}, and this lock's is {given:016x}{}",
            differences.map(|parts| format!(": they differ in {parts}")).unwrap_or_default()
        );
        (!lock.answers_to(named)).then(|| FindingKind::OtherContract.found(cause))
    }

    fn unfit_hop(&self, lock: &Lock) -> Option<Finding> {
        let (size, hop) = (lock.windowing().size(), lock.windowing().hop());
        let fate = if hop < size { "see some frames twice" } else { "miss some frames" };
        let cause = format!(
            "the model has state, but windows of {size} come every {hop}, so it would {fate}"
        );
        (self.state.is_streaming() && hop != size).then(|| FindingKind::StreamingHop.found(cause))
    }

    fn unfit_outputs(&self, lock: &Lock) -> Option<Finding> {
        let (classes, targets) = (lock.labels().len(), lock.targets().len());
        let outputs =
            Some(self.outputs()).filter(|all| classes + targets > 0 && !all.is_empty())?;
        // One score can tell two classes apart.
        let scores = [classes, if classes == 2 { 1 } else { classes }];
        let wanted =
            scores.into_iter().flat_map(|scores| [scores, scores + targets]).chain([targets]);
        let fits = |ModelOutput { shape, .. }: &ModelOutput| {
            // A model may also score each step of a window, or be an autoencoder.
            let mut sizes =
                [len(shape), shape.last().copied().filter(|&size| size > 1)].into_iter().flatten();
            sizes.any(|size| wanted.clone().any(|count| count == size))
                || len(shape) == len(&self.shape)
        };
        let sizes: Vec<_> = outputs
            .iter()
            .filter_map(|output| len(&output.shape))
            .map(|size| size.to_string())
            .collect();
        let has = match targets {
            0 => format!("{classes} labels"),
            _ => format!("{classes} labels and {targets} targets"),
        };
        let cause =
            format!("the model has {} outputs, but the lock has {has}", sizes.join(" and "));
        (!outputs.iter().any(fits)).then(|| FindingKind::Outputs.found(cause))
    }
}

pub(super) fn len(shape: &[usize]) -> Option<usize> {
    shape.iter().copied().try_fold(1, usize::checked_mul)
}
