//! The language's own words, by where they may stand, each with what it means.

pub type Words = &'static [(&'static str, &'static str)];

pub const STATEMENTS: Words = &[
    ("var", "Declares a variable, its states and how it depends on its parents."),
    ("query", "Prints an answer."),
    ("observe", "Adds evidence for every later question."),
    ("retract", "Drops the findings on these variables, or all findings."),
    ("assert", "Tests the model: a comparison of probabilities, or an independence."),
    ("explain", "Works a probability step by step."),
    ("type", "Names a list of states."),
    ("let", "Names a number or a list."),
    ("for", "Repeats what is in its braces for each value."),
    ("use", "Brings in the declarations of another model."),
];

pub const QUESTIONS: Words = &[
    ("P", "A probability or a table of them, given the evidence right of the bar."),
    ("marginals", "Each variable's own posterior; * stands for all of them."),
    ("mpe", "The most probable state of all variables together."),
    ("map", "The most probable state of these variables together, with the rest summed out."),
    ("independent", "Whether two sets of variables are d-separated by those right of the bar."),
    ("blanket", "A variable's parents, its children and their other parents."),
    ("information", "What to observe next: the other variables by mutual information with this one."),
    ("sensitivity", "The model's numbers by their effect on this probability."),
];

pub const EVIDENCE: Words = &[
    ("do", "An intervention: sets the variable and cuts the arcs into it."),
    ("likelihood", "Soft evidence: how likely a report is under each state."),
];

pub const FOLDS: Words = &[
    ("any", "Whether at least one of these events holds."),
    ("all", "Whether every one of these events holds."),
    ("count", "How many of these events hold."),
    ("min", "The least of these integers."),
    ("max", "The greatest of these integers."),
];

pub const ARITHMETIC: Words = &[("exp", "e to this power."), ("ln", "The natural logarithm.")];

pub const DISTRIBUTIONS: Words =
    &[("uniform", "Equal chances for all states."), ("weights", "Scales the list after it to a sum of 1.")];

pub const GATES: Words = &[
    ("noisy_or", "Independent causes, any of which can make a bool true."),
    ("noisy_max", "Independent causes; the effect is the latest state that any of them produces."),
];

pub const LEAK: Words = &[("leak", "The cause that always holds.")];

/// What a word of the language means, in a sentence.
pub fn meaning(word: &str) -> Option<&'static str> {
    let all = [STATEMENTS, QUESTIONS, EVIDENCE, FOLDS, ARITHMETIC, DISTRIBUTIONS, GATES, LEAK];
    all.into_iter().flatten().find(|entry| entry.0 == word).map(|entry| entry.1)
}
