//! Finds what to read in a skill before trusting it.
