//! The findings that `observe` has gathered.

use rustc_hash::FxHashSet;

use crate::network::VarId;
use crate::question::{Claim, Finding};

/// Findings in the order that they were made.
#[derive(Clone, Debug, Default)]
pub(super) struct Evidence {
    findings: Vec<Finding>,
    /// The variables that have an `X = s`, so that a long run of `observe`s never searches the list.
    settled: FxHashSet<VarId>,
}

fn settles(finding: &Finding) -> Option<VarId> {
    if let Claim::Is(variable, _) = finding.claim { Some(variable) } else { None }
}

impl Evidence {
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// `X = s` replaces an `X = t` of an earlier statement. Everything else accumulates.
    pub fn observe(&mut self, findings: &[Finding]) {
        let replaced: FxHashSet<VarId> =
            findings.iter().filter_map(settles).filter(|variable| self.settled.contains(variable)).collect();
        if !replaced.is_empty() {
            self.findings.retain(|old| settles(old).is_none_or(|variable| !replaced.contains(&variable)));
        }
        self.settled.extend(findings.iter().filter_map(settles));
        self.findings.extend_from_slice(findings);
    }

    /// Drops every finding that mentions one of `variables`, or all findings if there are none.
    pub fn retract(&mut self, variables: &[VarId]) {
        if variables.is_empty() {
            *self = Self::default();
            return;
        }
        let dropped: FxHashSet<VarId> = variables.iter().copied().collect();
        self.settled.retain(|variable| !dropped.contains(variable));
        self.findings.retain(|finding| !finding.claim.variables().iter().any(|id| dropped.contains(id)));
    }
}
