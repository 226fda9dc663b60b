//! A progress bar on stderr, drawn only in a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use skilltree_model::ImportProgress;

/// Cleared when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:10} {bar:32.green/dim} {human_pos}/{human_len}");
        let style = style.expect("the template is well formed").progress_chars("━━─");
        Self(ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn update(&self, progress: ImportProgress) {
        // A stage of unknown length draws nothing, since git may be asking for a password there.
        if progress.total == 0 {
            return;
        }
        self.0.update(|state| {
            state.set_len(progress.total as u64);
            state.set_pos(progress.done as u64);
        });
        self.0.set_message(progress.stage);
    }
}
