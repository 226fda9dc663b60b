//! Every table, read and written whole.
