//! The variables by name, while they are being declared.

use rustc_hash::FxHashMap;

use crate::network::VarId;

/// Stands in a decade for a member that is not declared.
const ABSENT: u32 = u32::MAX;

/// Members that differ only in their last digit share an entry, so that a loop over a large family
/// misses the cache once in ten steps and not in each.
#[derive(Default)]
pub(super) struct Directory {
    /// From `Rain[12` to the positions of `Rain[120]` up to `Rain[129]`.
    decades: FxHashMap<String, [u32; 10]>,
    others: FxHashMap<String, VarId>,
}

/// The decade of a member whose name ends with a digit, and that digit.
fn decade_of(name: &str) -> Option<(&str, usize)> {
    let [before @ .., digit @ b'0'..=b'9', b']'] = name.as_bytes() else { return None };
    Some((&name[..before.len()], usize::from(digit - b'0')))
}

impl Directory {
    pub fn find(&self, name: &str) -> Option<VarId> {
        let Some((decade, digit)) = decade_of(name) else { return self.others.get(name).copied() };
        let position = self.decades.get(decade)?[digit];
        (position != ABSENT).then(|| VarId::new(position as usize))
    }

    pub fn reserve(&mut self, names: usize) {
        self.others.reserve(names);
    }

    pub fn insert(&mut self, name: &str, id: VarId) {
        let Some((decade, digit)) = decade_of(name) else {
            self.others.insert(name.into(), id);
            return;
        };
        let members = match self.decades.get_mut(decade) {
            Some(members) => members,
            None => self.decades.entry(decade.into()).or_insert([ABSENT; 10]),
        };
        members[digit] = id.index() as u32;
    }
}
