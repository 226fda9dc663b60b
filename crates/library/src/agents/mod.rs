//! Setting agents up, and installing skills in their folders.

impl crate::Library {
    /// Notes that a client is connected. Called when it starts, not for each tool call.
    pub async fn note_client(&self, _caller: &crate::Caller) -> skilltree_model::Result<()> {
        Ok(())
    }
}
