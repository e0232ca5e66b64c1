//! A calculation, step by step, as text and JSON.

use serde_json::Value;

use super::Style;
use crate::network::Network;
use crate::query::Explanation;

/// The whole answer, starting with `heading` (ready to print) and ending in a newline.
pub(super) fn text(_found: &Explanation, _heading: &str, _network: &Network, _style: Style) -> String {
    todo!()
}

/// An object of the fields that follow `kind` and `query`. The caller rounds its numbers.
pub(super) fn json(_found: &Explanation, _network: &Network) -> Value {
    todo!()
}
