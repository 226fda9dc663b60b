//! What agents really use. The activity has Skilltree's handoffs, and agents' own records have the rest.

mod advice;
mod figures;
mod log_file;
mod missed;
mod names;
mod native;
mod transcripts;

pub use self::figures::UseFigures;
pub use self::missed::PromptSearch;
pub use self::native::NativeUse;
pub use self::transcripts::Transcripts;
pub(crate) use self::transcripts::TranscriptsCache;
