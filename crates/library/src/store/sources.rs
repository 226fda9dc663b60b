//! Remembered sources, and where each skill came from.
