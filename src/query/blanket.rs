//! `blanket`: the variables that shield one from all the others.

use fixedbitset::FixedBitSet;

use super::Body;
use crate::network::{Network, VarId};

pub(super) fn of(network: &Network, variable: VarId) -> Body {
    let (parents, children) = (network[variable].parents.clone(), network.children(variable).to_vec());
    let mut listed = FixedBitSet::with_capacity(network.len());
    listed.extend(parents.iter().chain(&children).chain([&variable]).map(|member| member.index()));
    let mut spouses: Vec<VarId> = children
        .iter()
        .flat_map(|&child| &network[child].parents)
        .copied()
        .filter(|spouse| !listed.put(spouse.index()))
        .collect();
    spouses.sort_unstable();
    Body::Blanket { parents, children, spouses }
}
