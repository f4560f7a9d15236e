//! The manual page and the shell completions, both made from the command line's definition.

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use eyre::Result;

use super::pipe::print;
use super::status::EXIT_STATUS;

/// Prints one page, with a section for each command.
pub fn man(program: Command) -> Result<()> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    print(|out| {
        let page = Man::new(program.clone());
        page.render_title(out)?;
        page.render_name_section(out)?;
        page.render_synopsis_section(out)?;
        page.render_options_section(out)?;
        for command in program.get_subcommands() {
            let (part, mut text) = (Man::new(command.clone()), Vec::new());
            part.render_description_section(&mut text)?;
            part.render_synopsis_section(&mut text)?;
            part.render_options_section(&mut text)?;
            writeln!(out, ".SH LANESIM {}", command.get_name().to_uppercase())?;
            // The parts of a page become paragraphs of a section.
            for line in String::from_utf8(text)?.lines() {
                writeln!(out, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
            }
        }
        Ok(writeln!(out, ".SH EXIT STATUS\n{EXIT_STATUS}")?)
    })
}

pub fn completions(mut program: Command, shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "lanesim", &mut script);
    print(|out| Ok(out.write_all(&script)?))
}
