//! Git, manifests, and staying current.
