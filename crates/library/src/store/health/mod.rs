//! Trigger tests and what the owner has reviewed.
