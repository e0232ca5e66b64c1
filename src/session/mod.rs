//! One API for every front end: declare, observe, ask.
