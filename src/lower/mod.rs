//! A network and evidence as factors.
