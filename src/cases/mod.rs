//! Case files: scoring and sampling, streamed.
