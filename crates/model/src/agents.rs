//! Setting agents up, and installing skills in their folders.
