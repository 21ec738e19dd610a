//! The words of a plan's file. `layout.md` lists them.

use super::PlanError;
use crate::stage::fields::Fields;
use crate::window::{OnGap, Windowing};
use crate::wire::{Checksum, Portable};

/// The first word: the bytes `FLu`, and the version.
const MARK: i32 = i32::from_le_bytes(*b"FLu\x01");

/// The parts of a file that is whole. Whether they make sense is still to be checked.
#[derive(Clone, Copy, Debug)]
pub struct Stored<'a> {
    /// Hashes of the frames, of the classes, and of the form of the model.
    pub digests: [u32; 3],
    /// The lock's contract.
    pub contract: u64,
    /// How the stream is cut.
    pub windowing: Windowing,
    /// The digest that the self-test of the steps must give.
    pub test_digest: u32,
    /// How many frames the self-test has, and how many samples it expects.
    pub test_lens: [u32; 2],
    /// The scales of a window's columns.
    pub columns: &'a [i32],
    /// With signal steps, the scales of a frame's readings.
    pub inputs: &'a [i32],
    /// The signal steps, if any.
    pub steps: &'a [i32],
    /// The trigger and the detector, of which either or both may be missing.
    pub events: &'a [i32],
    /// The alignment, if any.
    pub alignment: &'a [i32],
    /// The readings of the self-test, packed.
    pub test_frames: &'a [i32],
    /// The samples that they must give, packed.
    pub test_expected: &'a [i32],
}

impl<'a> Stored<'a> {
    pub(super) fn read(bytes: &'a [u8]) -> Result<Self, PlanError> {
        if !bytes.is_empty() && !bytes.as_ptr().cast::<i32>().is_aligned() {
            return Err(PlanError::Misaligned);
        }
        let Ok(words @ &[mark, len, ref fields @ .., checksum]) = bytemuck::try_cast_slice(bytes)
        else {
            return Err(PlanError::Damaged);
        };
        let covered = &bytes[..bytes.len() - size_of::<i32>()];
        let is_whole =
            len as usize == words.len() && Portable.append(0, covered) == checksum as u32;
        if !is_whole || mark << 8 != MARK << 8 {
            return Err(PlanError::Damaged);
        }
        if mark != MARK {
            return Err(PlanError::UnknownVersion { found: (mark >> 24) as u8 });
        }

        let mut fields = Fields::new(fields);
        let digests = fields.numbers().map(i32::cast_unsigned);
        let [low, high, size, hop, flags_gaps, test_digest] =
            fields.numbers().map(i32::cast_unsigned);
        let on_gap = if flags_gaps == 0 { OnGap::Restart } else { OnGap::Flag };
        let stored = Self {
            digests,
            contract: u64::from(high) << 32 | u64::from(low),
            windowing: Windowing::new(size as usize, hop as usize).with_on_gap(on_gap),
            test_digest,
            test_lens: fields.numbers().map(i32::cast_unsigned),
            columns: fields.words(),
            inputs: fields.words(),
            steps: fields.words(),
            events: fields.words(),
            alignment: fields.words(),
            test_frames: fields.words(),
            test_expected: fields.words(),
        };
        fields.were_exact().then_some(stored).ok_or(PlanError::Damaged)
    }

    /// The words of its file.
    pub fn to_words<V: Default + Extend<i32> + AsMut<[i32]>>(&self) -> V {
        let Self { contract, windowing, test_digest, .. } = *self;
        let flags_gaps = u32::from(windowing.on_gap() == OnGap::Flag);
        let (size, hop) = (windowing.size() as u32, windowing.hop() as u32);
        let numbers =
            [contract as u32, (contract >> 32) as u32, size, hop, flags_gaps, test_digest];
        let mut words = V::default();
        words.extend([MARK, 0]);
        words.extend(
            self.digests.into_iter().chain(numbers).chain(self.test_lens).map(u32::cast_signed),
        );
        let Self { columns, inputs, steps, events, alignment, test_frames, test_expected, .. } =
            *self;
        for table in [columns, inputs, steps, events, alignment, test_frames, test_expected] {
            words.extend([table.len() as i32].into_iter().chain(table.iter().copied()));
        }
        let so_far = words.as_mut();
        so_far[1] = so_far.len() as i32 + 1;
        let checksum = Portable.append(0, bytemuck::cast_slice(so_far));
        words.extend([checksum.cast_signed()]);
        words
    }
}
