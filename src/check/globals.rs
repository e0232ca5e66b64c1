//! The constants and types that are declared outside loops, in any order.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::constant::Value;
use super::context::Context;
use super::index::Kind;
use super::load::{Program, Unit};
use super::log::Log;
use super::scope::{Part, parts};
use super::{cycle, names};
use crate::diagnostic::{Diagnostic, Sources, Span};
use crate::syntax::{
    self,
    ast::{Expr, ExprKind, ItemKind, Line},
};

/// For each name, where it is declared and its value, which is `None` after an error.
pub(super) type Declared = FxHashMap<String, (Span, Option<Value>)>;

#[derive(Debug, Default)]
pub(super) struct Globals {
    pub constants: Declared,
    /// Each is a [`Value::Type`].
    pub types: Declared,
}

struct Declaration<'p> {
    span: Span,
    expr: &'p Expr,
    /// Which of the program's roots it comes from.
    root: usize,
}

impl Globals {
    pub fn of(program: &Program, sources: &Sources, log: &Log) -> Self {
        let mut globals = Self::default();
        // A type may use a constant, but not the other way round.
        for kind in [Kind::Constant, Kind::Type] {
            let mut found = Vec::new();
            for (root, unit) in program.roots.iter().enumerate() {
                gather(program, unit, kind, root, &mut found);
            }
            globals.evaluate(kind, found, sources, log);
        }
        globals
    }

    fn table(&mut self, kind: Kind) -> &mut Declared {
        if kind == Kind::Type { &mut self.types } else { &mut self.constants }
    }

    fn evaluate(&mut self, kind: Kind, found: Vec<Declaration>, sources: &Sources, log: &Log) {
        let name = |span| syntax::name(sources.text(span));
        let mut numbers: FxHashMap<Cow<str>, usize> = FxHashMap::default();
        let mut kept: Vec<Declaration> = Vec::new();
        for declaration in found {
            match numbers.entry(name(declaration.span)) {
                Entry::Occupied(entry) if kept[*entry.get()].root < declaration.root => {
                    kept[*entry.get()] = declaration
                }
                Entry::Occupied(entry) => {
                    log.report(names::duplicate_name(entry.key(), kept[*entry.get()].span, declaration.span));
                }
                Entry::Vacant(entry) => {
                    entry.insert(kept.len());
                    kept.push(declaration);
                }
            }
        }
        let names: Vec<Cow<str>> = kept.iter().map(|declaration| name(declaration.span)).collect();
        let needs = |node: usize| {
            mentions(kept[node].expr, kind)
                .into_iter()
                .filter_map(|span| Some((*numbers.get(&name(span))?, span)))
        };
        let walk = cycle::walk(kept.len(), |node| needs(node).map(|(needed, _)| needed));
        for cycle in &walk.cycles {
            let diagnostic =
                Diagnostic::error("constant-cycle", format!("`{}` is defined by itself", names[cycle[0]]))
                    .hint("give one of these a value of its own");
            let mention = |node, needed| needs(node).find(|(other, _)| *other == needed).expect("an arc").1;
            log.report(cycle::spell_out(diagnostic, cycle, |node| &names[node], mention));
        }
        self.table(kind)
            .extend(names.iter().zip(&kept).map(|(name, found)| (name.to_string(), (found.span, None))));
        for node in walk.order {
            let (context, Declaration { span, expr, .. }) = (Context::new(sources, log, self), &kept[node]);
            context.record_name(*span, kind, *span);
            let value =
                if kind == Kind::Type { context.named_type(*span, expr) } else { context.value(expr) };
            self.table(kind).insert(names[node].to_string(), (*span, value));
        }
    }
}

fn gather<'p>(
    program: &'p Program,
    unit: &'p Unit,
    wanted: Kind,
    root: usize,
    found: &mut Vec<Declaration<'p>>,
) {
    let Unit::Language(tree) = unit else { return };
    for line in &tree.items {
        if let Line::One(item) = line
            && let Some((span, kind, expr)) = item.local()
            && kind == wanted
        {
            found.push(Declaration { span, expr, root });
        }
    }
    for item in parts(&tree.items) {
        if let ItemKind::Use(path) = &item.kind
            && let Some(used) = program.uses.get(path)
        {
            gather(program, used, wanted, root, found);
        }
    }
}

/// The names in a declaration's value that could be other declarations of its kind.
fn mentions(expr: &Expr, kind: Kind) -> Vec<Span> {
    match &expr.kind {
        ExprKind::Name => vec![expr.span],
        _ if kind == Kind::Type => Vec::new(),
        ExprKind::Labelled(label, value) if matches!(label.kind, ExprKind::Name) => mentions(value, kind),
        _ => expr.parts().into_iter().flat_map(|part| mentions(part, kind)).collect(),
    }
}
