//! `marginals(...)`: each variable's own posterior.

use super::{Body, Chance, Inquiry, Method, claims};
use crate::diagnostic::Diagnostic;
use crate::network::VarId;
use crate::question::Finding;
use crate::wide::Wide;

impl Inquiry<'_> {
    pub(super) fn marginals(
        &mut self,
        targets: Option<&[VarId]>,
        own: &[Finding],
    ) -> Result<Body, Diagnostic> {
        let targets = targets.map_or_else(|| self.network.ids().collect(), <[VarId]>::to_vec);
        let evidence = self.evidence(own);
        if self.method == Method::Sample {
            return self.estimate_marginals(&targets, &evidence);
        }
        let found = self
            .exactly(|method| method.marginals(&targets, &claims(&evidence)))?
            .ok_or_else(|| self.impossible(&evidence))?;
        let chances =
            |posterior: Vec<Wide>| posterior.into_iter().map(|p| Chance::share(p, Wide::ONE)).collect();
        let posteriors = targets.into_iter().zip(found.posteriors.into_iter().map(chances)).collect();
        Ok(Body::Marginals { posteriors, evidence: found.evidence })
    }
}
