//! The fast path for tables of nothing but states and decimals.
//!
//! It reports nothing. At anything that needs a second look it gives up, and the table is parsed again in full.

use super::context::Context;
use super::log::Limit;
use super::row::Origin;
use super::table::{RowPlace, Shape, TableBuilder};
use super::types;
use crate::diagnostic::{FileId, Span};
use crate::network::{Domain, Pattern, State};
use crate::syntax::ast::{PlainForm, PlainName, PlainRow, PlainRows};

#[derive(Clone, Copy)]
struct Reader<'a> {
    context: Context<'a>,
    file: FileId,
    text: &'a str,
}

impl Context<'_> {
    pub fn plain_rows<'s>(self, shape: &Shape<'s>, plain: &PlainRows) -> Option<TableBuilder<'s>> {
        let (file, domain) = (plain.span.file, shape.child.domain);
        let reader = Reader { context: self, file, text: &self.sources[file].text };
        self.log.spend(Limit::Size, plain.rows.len() * domain.len() * size_of::<f64>(), plain.span)?;
        let mut builder = TableBuilder::new(*shape, plain.rows.len());
        let (mut names, mut values) = (&*plain.names, &*plain.values);
        let (mut states, mut numbers) = (vec![0; shape.parents.len()], vec![0.0; domain.len()]);
        for row in &plain.rows {
            let patterns = names.split_off(..row.names as usize)?;
            reader.distribution(
                domain,
                row,
                &mut names,
                values.split_off(..row.values as usize)?,
                &mut numbers,
            )?;
            let place = RowPlace {
                row: Span { file, start: row.start, end: row.end },
                numbers: Span { file, start: row.distribution, end: row.end },
            };
            let is_single = |name: &PlainName| !name.is_alternative && reader.spelling(name) != "_";
            if patterns.len() == states.len() && patterns.iter().all(is_single) {
                for ((state, parent), name) in states.iter_mut().zip(shape.parents).zip(patterns) {
                    *state = reader.state(parent.domain, name, *state)?;
                }
                builder.row(&states, Some(&numbers), place);
            } else {
                builder.pattern_row(reader.pattern(shape, patterns, &mut states)?, Some(&numbers), place);
            }
        }
        Some(builder)
    }
}

impl<'a> Reader<'a> {
    fn spelling(self, name: &PlainName) -> &'a str {
        &self.text[name.start as usize..name.end as usize]
    }

    /// States mostly come in order, so the `likely` one and the next are tried before a search.
    fn state(self, domain: &Domain, name: &PlainName, likely: State) -> Option<State> {
        let (span, text) = (Span { file: self.file, start: name.start, end: name.end }, self.spelling(name));
        if text == "_" || !self.context.scope.is_outermost() && self.context.local(span, false).is_some() {
            return None;
        }
        let text = if text.as_bytes()[0] == b'"' { &text[1..text.len() - 1] } else { text };
        let is_named = |state: State| domain.names().get(state).is_some_and(|name| name == text);
        let state = if is_named(likely) {
            likely
        } else if is_named(likely + 1) {
            likely + 1
        } else {
            domain.find(text)?
        };
        self.context.record_state(span, domain, state);
        Some(state)
    }

    /// `latest` has the state that each parent was last given.
    fn pattern(self, shape: &Shape, names: &[PlainName], latest: &mut [State]) -> Option<Pattern> {
        let mut pattern = Pattern::with_capacity(names.len().min(shape.parents.len()));
        let mut count = 0;
        for alternatives in names.chunk_by(|_, next| next.is_alternative) {
            let domain = shape.parents.get(count)?.domain;
            if !matches!(alternatives, [only] if self.spelling(only) == "_") {
                let mut states = domain.set_of([]);
                for name in alternatives {
                    latest[count] = self.state(domain, name, latest[count])?;
                    states.insert(latest[count]);
                }
                pattern.push((count, states));
            }
            count += 1;
        }
        (count == shape.parents.len() || count == 1 && pattern.is_empty()).then_some(pattern)
    }

    /// Fills `numbers` for a row, and takes the states right of its arrow off `names`.
    fn distribution(
        self,
        domain: &Domain,
        row: &PlainRow,
        names: &mut &[PlainName],
        values: &[f64],
        numbers: &mut [f64],
    ) -> Option<()> {
        let whole = PlainName { start: row.distribution, end: row.end, is_alternative: false };
        numbers.fill(0.0);
        match row.form {
            PlainForm::List if values.len() == numbers.len() && !types::is_spelt_bool(domain) => {
                numbers.copy_from_slice(values)
            }
            PlainForm::List => return None,
            PlainForm::Named => {
                let mut next = 0;
                for (name, &value) in names.split_off(..values.len())?.iter().zip(values) {
                    // States in ascending order cannot be repeated, and two states have only one other order.
                    let state = self
                        .state(domain, name, next)
                        .filter(|&state| state >= next || values.len() == 2 && state + 1 != next)?;
                    (numbers[state], next) = (value, state + 1);
                }
            }
            PlainForm::Chance => match domain.truth(true) {
                Some(yes) => (numbers[yes], numbers[1 - yes]) = (values[0], values[1]),
                None if matches!(self.spelling(&whole), "0" | "1") => {
                    numbers[self.state(domain, &whole, 0)?] = 1.0
                }
                None => return None,
            },
            PlainForm::Word => {
                let text = self.spelling(names.split_off_first()?);
                // `uniform` is no state, `007` is none without quotes, and a constant may make a name ambiguous.
                if text == "uniform" {
                    numbers.fill(1.0 / domain.len() as f64);
                } else if text.starts_with('0') || self.context.globals.constants.contains_key(text) {
                    return None;
                } else {
                    numbers[self.state(domain, &whole, 0)?] = 1.0;
                }
            }
        }
        (row.form == PlainForm::Word || Origin::Language.tolerates(values.iter().sum())).then_some(())
    }
}
