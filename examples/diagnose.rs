//! Loads a model and asks it typed questions: `cargo run --example diagnose`.

use bbnc::{Error, Model};

fn main() -> Result<(), Error> {
    let model = Model::parse(include_str!("burglary.bbn"))?;
    let burglary = model.variable("Burglary")?;
    let (john, mary) = (model.variable("JohnCalls")?, model.variable("MaryCalls")?);

    let either_calls = model.given([john.is(true)? | mary.is(true)?]);
    println!("after a call: {}", either_calls.probability(&burglary.is(true)?)?);

    let (best, bits) = model.prior().information(burglary)?[0];
    println!("{} tells the most: {bits:.4} bits", best.name());

    let (called, silent) = (Some(john.state(true)?), Some(john.state(false)?));
    let nights = [[called, called], [called, silent], [None, called]];
    let scores = model.score(&[john, mary], &[burglary], nights)?;
    for night in 0..nights.len() {
        println!("night {night}: {:.4?}", scores.posterior(night, 0));
    }
    Ok(())
}
