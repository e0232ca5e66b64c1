//! What each name in the source refers to, for an editor. It is recorded only on request.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use crate::diagnostic::Span;
use crate::network::{Domain, State, VarId};

/// What a name names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A variable that is in no family.
    Variable,
    /// The `Rain` of `Rain[t]`.
    Family,
    /// A state that is listed in braces.
    State,
    /// A `type`.
    Type,
    /// A `let`.
    Constant,
    /// A name after `for`.
    LoopVariable,
}

/// One name in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    /// The name alone, with any quotes.
    pub span: Span,
    /// What it names.
    pub kind: Kind,
    /// The name that declares it; for a family, the first such name. It identifies the thing.
    pub definition: Span,
    /// Whether this is a declaration. A family may have several.
    pub declares: bool,
    /// The variable that is meant: in a loop or a slice, the first.
    pub variable: Option<VarId>,
}

#[derive(Default)]
pub(super) struct Index {
    occurrences: Vec<Occurrence>,
    /// The names in loops that are already recorded.
    in_loops: FxHashSet<Span>,
    families: FxHashMap<String, Span>,
    /// Holding each domain keeps its address from being used again.
    states: FxHashMap<usize, (Arc<Domain>, Vec<Span>)>,
}

impl Index {
    pub fn into_occurrences(mut self) -> Vec<Occurrence> {
        self.occurrences.sort_by_key(|occurrence| occurrence.span);
        self.occurrences.dedup_by_key(|occurrence| occurrence.span);
        self.occurrences
    }
}

impl Context<'_> {
    fn record(self, occurrence: Occurrence) {
        if let Some(index) = &self.log.index {
            let mut index = index.borrow_mut();
            if self.scope.is_outermost() || index.in_loops.insert(occurrence.span) {
                index.occurrences.push(occurrence);
            }
        }
    }

    /// Records a name that is no variable's. It declares itself if it is its own definition.
    pub fn record_name(self, span: Span, kind: Kind, definition: Span) {
        self.record(Occurrence { span, kind, definition, declares: span == definition, variable: None });
    }

    pub fn record_variable(self, span: Span, definition: Span, variable: VarId) {
        let declares = span == definition;
        self.record(Occurrence {
            span,
            kind: Kind::Variable,
            definition,
            declares,
            variable: Some(variable),
        });
    }

    pub fn record_family(self, span: Span, declares: bool, member: VarId) {
        let Some(index) = &self.log.index else { return };
        let name = self.name(span);
        let known = index.borrow().families.get(&*name).copied();
        if declares && known.is_none() {
            index.borrow_mut().families.insert(name.into_owned(), span);
        }
        if let Some(definition) = known.or(declares.then_some(span)) {
            self.record(Occurrence {
                span,
                kind: Kind::Family,
                definition,
                declares,
                variable: Some(member),
            });
        }
    }

    /// Records where each of a domain's states is listed.
    pub fn record_domain(self, domain: &Arc<Domain>, spans: impl Iterator<Item = Span>) {
        let Some(index) = &self.log.index else { return };
        let spans: Vec<Span> = spans.collect();
        spans.iter().for_each(|&span| self.record_name(span, Kind::State, span));
        index.borrow_mut().states.insert(Arc::as_ptr(domain).addr(), (domain.clone(), spans));
    }

    pub fn record_state(self, span: Span, domain: &Domain, state: State) {
        let Some(index) = &self.log.index else { return };
        let definition =
            index.borrow().states.get(&std::ptr::from_ref(domain).addr()).map(|(_, spans)| spans[state]);
        if let Some(definition) = definition {
            self.record_name(span, Kind::State, definition);
        }
    }
}
