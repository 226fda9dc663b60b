//! What is wrong with a library.
