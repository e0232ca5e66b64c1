//! Names that a format can hold: those that it cannot are respelt, never into one another, and reported.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Output;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::words::counted;
use crate::network::VarId;

/// The warning lists this many changes of name.
const MOST_LISTED: usize = 100;

/// What a format, and the tools that read it, accept as a name.
#[derive(Clone, Copy)]
pub struct Rules {
    pub is_allowed: fn(char) -> bool,
    pub starts_with_letter: bool,
    pub reserved: &'static [&'static str],
    /// Whether names that differ only in letter case are taken for one.
    pub folds_case: bool,
}

impl Rules {
    /// Any text on one line.
    pub const TEXT: Self =
        Self { is_allowed: is_printable, starts_with_letter: false, reserved: &[], folds_case: false };

    /// An ASCII letter, and then letters, digits and underscores.
    pub const IDENTIFIER: Self = Self {
        is_allowed: |character| character == '_' || character.is_ascii_alphanumeric(),
        starts_with_letter: true,
        ..Self::TEXT
    };

    fn accept(&self, name: &str) -> bool {
        name.starts_with(|first: char| !self.starts_with_letter || first.is_alphabetic())
            && name.chars().all(self.is_allowed)
            && name.trim() == name
            && !name.contains("//")
            && !self.reserved.iter().any(|word| word.eq_ignore_ascii_case(name))
    }

    /// An acceptable name that still reads like `name`: `<5` is `lt_5`, and `Größe?` is `Gro_e`.
    fn respell(&self, name: &str, prefix: char) -> String {
        let mut spelt = String::new();
        for character in name.replace("<=", "≤").replace(">=", "≥").replace("//", "/ ").trim().chars() {
            let is_kept = |&character: &char| (self.is_allowed)(character);
            match character {
                _ if is_kept(&character) => spelt.push(character),
                '<' => spelt += "_lt_",
                '≤' => spelt += "_le_",
                '>' => spelt += "_gt_",
                '≥' => spelt += "_ge_",
                '+' => spelt += "_plus_",
                '-' if !spelt.ends_with(char::is_alphanumeric) => spelt += "_minus_",
                _ => {
                    let letters = character.nfkd().filter(|&part| !is_combining_mark(part));
                    spelt.extend(letters.map(|part| if is_kept(&part) { part } else { '_' }));
                }
            }
        }
        let spelt = spelt.replace("//", "/").split('_').filter(|part| !part.is_empty()).join("_");
        let spelt = spelt.trim();
        if self.accept(spelt) {
            spelt.into()
        } else {
            format!("{prefix}_{spelt}").trim_end_matches('_').into()
        }
    }

    /// `names`, with those that are acceptable left as they are.
    fn apply<'n>(&self, names: impl Iterator<Item = &'n str> + Clone, prefix: char) -> Vec<Cow<'n, str>> {
        let mut taken = Taken::new(self.folds_case);
        let kept: Vec<bool> = names.clone().map(|name| self.accept(name) && taken.claim(name)).collect();
        let spell = |(name, is_kept): (&'n str, bool)| {
            if is_kept { name.into() } else { taken.unused(&self.respell(name, prefix)).into() }
        };
        names.zip(kept).map(spell).collect()
    }
}

pub fn is_printable(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{fffe}' | '\u{ffff}')
}

/// The names that are in use.
pub struct Taken {
    folds_case: bool,
    names: FxHashSet<String>,
    /// The last number that was tried after each wanted name.
    suffixes: FxHashMap<String, usize>,
}

impl Taken {
    pub fn new(folds_case: bool) -> Self {
        Self { folds_case, names: FxHashSet::default(), suffixes: FxHashMap::default() }
    }

    /// Takes a name, and says whether it was free.
    pub fn claim(&mut self, name: &str) -> bool {
        self.names.insert(if self.folds_case { name.to_lowercase() } else { name.into() })
    }

    /// Takes `wanted` or else the first of `wanted_2`, `wanted_3`, ... that is free.
    pub fn unused(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.claim(&name) {
            let suffix = self.suffixes.entry(wanted.into()).or_insert(1);
            *suffix += 1;
            name = format!("{wanted}_{suffix}");
        }
        name
    }
}

/// What a file calls a network's variables and their states.
pub struct Names<'n> {
    variables: Vec<Cow<'n, str>>,
    states: Vec<Rc<[Cow<'n, str>]>>,
}

impl<'n> Names<'n> {
    /// Chooses the names, and warns of those that changed.
    pub fn new(out: &mut Output<'n>, for_variables: Rules, for_states: Rules) -> Self {
        let all = out.network.variables();
        let variables = for_variables.apply(all.iter().map(|variable| &*variable.name), 'v');
        let renamed = all.iter().zip(&variables).filter(|(variable, name)| variable.name != **name);
        let mut changes: Vec<String> =
            renamed.map(|(variable, name)| format!("`{}` is `{name}`", variable.name)).collect();
        let mut by_domain = FxHashMap::default();
        let mut states = Vec::with_capacity(all.len());
        for variable in all {
            let own = variable.domain.names();
            let spelt: &Rc<[_]> = by_domain.entry(Arc::as_ptr(&variable.domain)).or_insert_with(|| {
                let spelt = for_states.apply(own.iter().map(String::as_str), 's');
                let renamed = own.iter().zip(&spelt).filter(|(state, name)| state != name);
                changes.extend(renamed.map(|(state, name)| format!("the state `{state}` is `{name}`")));
                spelt.into()
            });
            states.push(spelt.clone());
        }
        let changes: Vec<String> = changes.into_iter().unique().collect();
        if !changes.is_empty() {
            let message =
                format!("changed {} that {} cannot hold", counted(changes.len(), "name"), out.format.title());
            let mut warning = Diagnostic::warning("renamed", message);
            let rest = changes.len().saturating_sub(MOST_LISTED);
            warning.notes.extend(changes.into_iter().take(MOST_LISTED));
            warning.notes.extend((rest > 0).then(|| format!("and {rest} more")));
            out.warnings.push(warning);
        }
        Self { variables, states }
    }

    pub fn variable(&self, id: VarId) -> &str {
        &self.variables[id.index()]
    }

    pub fn states(&self, id: VarId) -> &[Cow<'n, str>] {
        &self.states[id.index()]
    }

    /// Some variables' names, with `separator` between them.
    pub fn joined(&self, ids: &[VarId], separator: &str) -> String {
        ids.iter().map(|&id| self.variable(id)).join(separator)
    }
}
