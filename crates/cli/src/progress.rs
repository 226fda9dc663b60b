//! A progress bar on stderr, drawn only in a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use skilltree_model::{ImportProgress, ProgressStage};

/// Cleared when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:10} {bar:32.green/dim} {human_pos}/{human_len}");
        let style = style.expect("the template is well formed").progress_chars("━━─");
        Self(ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn update(&self, progress: ImportProgress) {
        // A stage of unknown length gets no bar, which would draw over git's question for a password.
        if progress.total == 0 {
            if progress.stage == ProgressStage::Fetching && !self.0.is_hidden() {
                let say = || eprintln!("Fetching…");
                // Suspending a bar that was never drawn would draw it.
                if self.0.length() == Some(0) { say() } else { self.0.suspend(say) }
            }
            return;
        }
        self.0.update(|state| {
            state.set_len(progress.total as u64);
            state.set_pos(progress.done as u64);
        });
        self.0.set_message(progress.stage.as_str());
    }
}
