//! `lanesim grade`: a verdict for each of many submissions, as CSV.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;
use std::{fs, thread};

use eyre::{Result, WrapErr, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;

use super::args::{Input, Search, Shard};
use super::output::Output;
use super::pipe::Unread;
use super::status::{VIOLATED, tell};
use super::table::{text_cell, writer};
use crate::check::Progress;
use crate::files::Trust;
use crate::grade::{Grade, Homework, Verdict};
use crate::scenario::{Kind, Needs};
use crate::{Library, files};

/// Well within what a file system allows.
const MAX_NAME_BYTES: usize = 120;

#[derive(clap::Args)]
#[command(mut_arg("file", |file| file.help("A scenario with a judge").value_name("HOMEWORK").index(1)))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Each takes the place of the scenario's script. A folder holds a file of that name, and modules
    #[arg(index = 2, required = true, value_name = "FILE")]
    submissions: Vec<PathBuf>,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    shard: Shard,
    /// The time that one submission may take [default: 60 for each 1000 seeds, and at least 60]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: Option<u32>,
    /// Run each submission that is a program as the last arguments of this command, such as a sandbox
    #[arg(long, value_name = "COMMAND")]
    wrap: Option<String>,
    /// Save the counterexamples in this folder [default: NAME-bugs]
    #[arg(long, value_name = "FOLDER")]
    bugs: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, library: &Library) -> Result<ExitCode> {
    let source = args.input.source()?;
    ensure!(
        source.kind() == Kind::Scenario,
        "{source} is no scenario; the homework's .ron comes first"
    );
    let has_consent = args.input.overrides.trust || args.wrap.is_some();
    ensure!(
        has_consent || args.submissions.iter().any(|path| files::extension(path) != "py"),
        "the submissions are programs, which can do whatever you can: give --trust or --wrap"
    );
    let mut registry = library.protocols.clone();
    registry.trust =
        Trust::given(args.input.overrides.trust, args.wrap.as_deref()).map_err(io::Error::other)?;
    registry.trust.try_wrapper()?;
    // The skeleton is the lecturer's own, and needs no more consent here than in any command.
    let own = if args.wrap.is_some() { &registry } else { &library.protocols };
    let document = args.input.overrides.open(&source, own)?;
    let homework = Homework::new(&document, &registry)?;
    args.output.check(&source, &["csv"])?;
    let is_output =
        |path: &&PathBuf| args.output.file().is_some_and(|it| files::same_file(it, path));
    ensure!(!args.submissions.iter().any(|it| is_output(&it)), "-o names one of the submissions");
    args.output.check_named(&document)?;
    let bugs = args.bugs.clone().unwrap_or_else(|| format!("{}-bugs", homework.name()).into());
    let probe = if bugs.is_dir() { &bugs.join("any") } else { &bugs };
    ensure!(!bugs.is_file(), "{} is a file; choose another folder with --bugs", bugs.display());
    files::check_writable(&PathBuf::from_iter(probe.components()))
        .wrap_err_with(|| format!("cannot save counterexamples in {}", bugs.display()))?;

    let share = args.shard.share(args.submissions.len() as u64);
    let paths = &args.submissions[share.start as usize..share.end as usize];
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} submissions")?;
    let bar = ProgressBar::new(paths.len() as u64).with_style(style);
    let (names, mut verdicts) = (short_names(&args.submissions), Vec::new());
    args.output.write(Unread::Text, |out| {
        let mut table = writer(out);
        table.write_record(["file", "verdict", "property", "counterexample", "reason"])?;
        args.grade_all(&homework, paths, |path, grade| {
            let Grade { verdict, property, reason, counterexample } = grade;
            let saved = counterexample
                .map(|(name, files)| save(&bugs, &names[path], &files).map(|it| it.join(name)));
            let warn = |why| {
                tell(
                    "warning",
                    format!("the counterexample of {} is not saved: {why}", path.display()),
                )
            };
            let saved = saved.and_then(|saved| saved.map_err(warn).ok());
            let (path, saved) = (path.to_string_lossy(), saved.unwrap_or_default());
            let reason = reason.split('\n').join(" ");
            let cells =
                [&*path, &verdict.to_string(), &property, &saved.to_string_lossy(), &reason];
            table.write_record(cells.map(|cell| text_cell(cell).into_owned()))?;
            verdicts.push(verdict);
            bar.inc(1);
            Ok(bar.suspend(|| table.flush())?)
        })?;
        Ok(table.flush()?)
    })?;
    bar.finish_and_clear();
    let counts = [Verdict::Pass, Verdict::Fail, Verdict::Error].map(|verdict| {
        format!("{} {verdict}", verdicts.iter().filter(|it| **it == verdict).count())
    });
    tell("graded", counts.join(", "));
    let have_passed = verdicts.iter().all(|verdict| *verdict == Verdict::Pass);
    Ok(if have_passed { ExitCode::SUCCESS } else { VIOLATED.into() })
}

impl Args {
    /// Grades on all cores, and hands the grades to `take` in the order of `paths`.
    fn grade_all(
        &self,
        homework: &Homework,
        paths: &[PathBuf],
        mut take: impl FnMut(&Path, Grade) -> Result<()>,
    ) -> Result<()> {
        let cores = rayon::current_num_threads();
        let workers = cores.min(paths.len());
        let (senders, results): (Vec<_>, Vec<_>) = paths.iter().map(|_| mpsc::channel()).unzip();
        let waiting = Mutex::new(paths.iter().zip(senders));
        let next = || waiting.lock().ok()?.next();
        thread::scope(|scope| {
            for _ in 0..workers {
                scope.spawn(|| {
                    while let Some((path, done)) = next()
                        && done.send(self.grade(homework, path, cores / workers)).is_ok()
                    {
                    }
                });
            }
            paths.iter().zip(results).try_for_each(|(path, grade)| take(path, grade.recv()??))
        })
    }

    /// Grades one submission, and stops it when its time is up.
    fn grade(&self, homework: &Homework, path: &Path, threads: usize) -> Result<Grade> {
        let options = self.search.options();
        let progress = Arc::new(Progress::default());
        let mut seconds = self.timeout.map_or(60 * options.seeds.end.div_ceil(1000), u64::from);
        let (done, result) = mpsc::channel();
        progress.pool(threads)?.in_place_scope(|scope| {
            scope.spawn(|_| drop(done.send(homework.grade(path, &options, &progress))));
            let wait = |seconds| result.recv_timeout(Duration::from_secs(seconds));
            let in_time = wait(seconds).or_else(|_| {
                // A second search, of longer runs, adds to the default.
                let more = self.timeout.map_or(seconds * progress.lengthening(), |_| 0);
                seconds += more;
                wait(more)
            });
            if let Ok(grade) = in_time {
                return Ok(grade);
            }
            progress.cancel();
            // If it was being shrunk, it has failed all the same.
            let grade = Some(result.recv()?).filter(|grade| grade.counterexample.is_some());
            let tried = progress.tried();
            let reason =
                format!("too slow: {tried} seeds took the {seconds} s that --timeout allows");
            Ok(grade.unwrap_or_else(|| Grade::new(Verdict::Error, reason)))
        })
    }
}

/// What tells each of the `paths` from the others: `ann` for `in/ann.lua` or `in/ann/mutex.lua`.
fn short_names(paths: &[PathBuf]) -> BTreeMap<&Path, String> {
    let parts = |path: &PathBuf| {
        let bare = if path.is_dir() { path.clone() } else { path.with_extension("") };
        let names = bare.components().map(|part| part.as_os_str().to_string_lossy().into_owned());
        names.filter(|name| !["/", ".", ".."].contains(&&**name)).collect_vec()
    };
    let all = paths.iter().map(parts).collect_vec();
    let differs = |place: &usize| !all.iter().map(|parts| parts.get(*place)).all_equal();
    let telling = (0..all.iter().map(Vec::len).max().unwrap_or(0)).filter(differs).collect_vec();
    let short = |own: &Vec<String>| {
        let name = telling.iter().filter_map(|place| own.get(*place)).join("-");
        let name =
            if name.is_empty() { own.last().map_or("submission", |last| last) } else { &name };
        name[..name.floor_char_boundary(MAX_NAME_BYTES)].to_owned()
    };
    paths.iter().map(PathBuf::as_path).zip(all.iter().map(short)).collect()
}

/// Writes `files` into the folder `name` of `parent`; into `name-2` and so on if that has others.
fn save(parent: &Path, name: &str, files: &Needs) -> io::Result<PathBuf> {
    fs::create_dir_all(parent)?;
    let mut folder = parent.join(name);
    for next in 2.. {
        let is_same = || files.iter().all(|(name, it)| files::holds(&folder.join(name), &it.bytes));
        match fs::create_dir(&folder) {
            Ok(()) => {
                files.iter().try_for_each(|(name, file)| file.entry(name).write_in(&folder))?
            }
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            Err(_) if is_same() => {}
            Err(_) => {
                folder = parent.join(format!("{name}-{next}"));
                continue;
            }
        }
        break;
    }
    Ok(folder)
}
