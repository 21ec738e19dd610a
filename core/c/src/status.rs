use core::ffi::CStr;

use feedline_core::feed::{Mismatch, RecipeError};
use feedline_core::update::PlanError;
use feedline_core::window::WindowError;

/// What a call came to. `feedline_status_text` says it in words.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(i32)]
pub enum Status {
    /// It did what was asked.
    Ok = 0,
    /// The ring was full, so frames were lost and counted.
    Full = 1,
    /// A pointer is null.
    Null = 2,
    /// A pointer is not aligned for what it points to.
    Misaligned = 3,
    /// Storage is too small, or a count is more than was lent.
    Short = 4,
    /// The feed was not initialised where it is now.
    NotReady = 5,
    /// The exported files are from another version than the library.
    Version = 6,
    /// The recipe's constants are not ones that `feedline export` writes.
    Recipe = 7,
    /// The self-test gave other bytes than the desktop's.
    SelfTest = 8,
    /// The model's input has another shape than the windows.
    TensorShape = 9,
    /// The model's input has another type than the windows.
    TensorType = 10,
    /// The model's input has another scale or zero point than the windows.
    TensorScale = 11,
    /// The feed has no capture.
    NoCapture = 12,
    /// The feed has no detector, no window waits for scores, or these are not one for each label.
    Scores = 13,
    /// The bytes are no plan, or not just one, or do not match its checksum.
    PlanDamaged = 14,
    /// The plan is for other frames, another window shape, other classes or another form of model.
    PlanUnlike = 15,
    /// The plan has a step, a trigger or a version that this firmware has no code for, or only one
    /// of the two has signal steps, or a detector.
    PlanCode = 16,
    /// The room for the plan's scales belongs to another feed.
    PlanRoom = 17,
}

/// In the order of the codes.
const TEXTS: [&CStr; 18] = [
    c"ok",
    c"the ring is full, so frames were lost",
    c"a pointer is null",
    c"a pointer is misaligned",
    c"storage is too small, or a count is more than was lent",
    c"the feed is not initialised, or has been moved or copied since",
    c"the exported files are from another version of feedline; export again",
    c"the recipe's constants are damaged; export again",
    c"the self-test gives other bytes than the desktop's",
    c"the model's input does not have the windows' shape",
    c"the model's input does not have the windows' type",
    c"the model's input has another scale or zero point; export again with this model",
    c"the feed was initialised without a capture",
    c"no detector waits for these scores",
    c"the plan is damaged, or cut short",
    c"the plan is for other frames, windows or classes, or another form of model",
    c"the plan needs other code than this firmware has",
    c"another feed has this room for a plan",
];

pub fn text(code: i32) -> &'static CStr {
    TEXTS.get(code as usize).copied().unwrap_or(c"not a status of feedline")
}

impl From<Result<(), Status>> for Status {
    #[inline(always)]
    fn from(result: Result<(), Status>) -> Self {
        result.err().unwrap_or(Self::Ok)
    }
}

impl From<RecipeError> for Status {
    fn from(error: RecipeError) -> Self {
        match error {
            RecipeError::Window(WindowError::TooSmall(_)) | RecipeError::StepStorage(_) => {
                Self::Short
            }
            _ => Self::Recipe,
        }
    }
}

impl From<Mismatch> for Status {
    fn from(mismatch: Mismatch) -> Self {
        match mismatch {
            Mismatch::SelfTest { .. } | Mismatch::Steps | Mismatch::Events => Self::SelfTest,
            Mismatch::Type { .. } => Self::TensorType,
            Mismatch::Quantizer { .. } => Self::TensorScale,
            _ => Self::TensorShape,
        }
    }
}

impl From<PlanError> for Status {
    fn from(error: PlanError) -> Self {
        match error {
            PlanError::Misaligned => Self::Misaligned,
            PlanError::Damaged => Self::PlanDamaged,
            PlanError::Code | PlanError::UnknownVersion { .. } => Self::PlanCode,
            PlanError::Storage(_) => Self::Short,
            _ => Self::PlanUnlike,
        }
    }
}
