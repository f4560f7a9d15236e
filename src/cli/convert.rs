//! `lanesim convert`: a VS-Sim file, an example, or a file with some values changed, saved anew.

use eyre::Result;

use super::args::{Input, Overrides};
use super::output::Output;
use crate::Library;
use crate::cycles::Experiment;
use crate::scenario::Kind;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
}

pub fn run(Args { input, output }: &Args, library: &Library) -> Result<()> {
    let mut source = input.source()?;
    if source.kind() == Kind::Experiment {
        let Overrides { seed, set, trust } = &input.overrides;
        let config = source.config_with(*seed, set)?.trust(*trust);
        output.check(&source, &["cfg"])?;
        output.check_data(&config, [])?;
        return output
            .save_config(&mut source, Experiment::new(config, &library.components)?.config());
    }
    let mut document = input.overrides.open(&source, &library.protocols)?;
    output.check_scenario(&source, &document)?;
    document.setup()?;
    output.save(&mut document).map(drop)
}
