//! Runs the misuse suite, each case in a process of its own.

#![forbid(unsafe_code)]

use std::num::NonZero;
use std::process::{Command, ExitCode};
use std::time::Duration;

use clap::Parser;
use cudabind_tests_misuse::{Checked, case, libraries, runner};
use cudabind_tests_misuse_fixtures::GuardingAllocator;
use cudabind_tests_misuse_fixtures::libraries::LOOPBACK;

#[global_allocator]
static ALLOCATOR: GuardingAllocator = GuardingAllocator;

/// Misuses the safe wrappers on the real libraries. It changes none of the card's settings.
#[derive(Parser)]
struct Options {
    /// Run only the cases whose names contain one of these.
    names: Vec<String>,
    /// Leave out the cases whose names contain this.
    #[arg(long, value_name = "NAME")]
    skip: Vec<String>,
    /// Do not draw this wrapper in races, where its known fault would hide others.
    #[arg(long, value_name = "WRAPPER")]
    without: Vec<String>,
    /// Run only the cases that need no GPU.
    #[arg(long)]
    without_gpu: bool,
    /// Print the names, and run nothing.
    #[arg(long)]
    list: bool,
    /// Also print what passing cases saw.
    #[arg(long, short)]
    verbose: bool,
    /// How many cases run at once [default: one for each core, up to 16].
    #[arg(long, short)]
    jobs: Option<NonZero<usize>>,
    /// For how many milliseconds a case repeats its race.
    #[arg(long, default_value_t = 2000, value_name = "MS")]
    race: u32,
    /// After how many seconds, beyond its race, a case counts as hung.
    #[arg(long, default_value_t = 120, value_name = "SECONDS")]
    limit: u32,
    /// Run the case of exactly this name in this process, as under a debugger.
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
}

fn main() -> Checked<ExitCode> {
    let options = Options::parse();
    if libraries::ALL.iter().any(|library| library.calls.is_empty()) {
        return Err("this was built without the plan: use `cargo xtask gpu-bundle`".into());
    }
    let (mut cases, race) =
        (case::all(&options.without), Duration::from_millis(options.race.into()));
    if let Some(name) = &options.case {
        let case = cases.iter().find(|case| case.name == *name);
        return Ok(case.ok_or(format!("there is no case `{name}`: see --list"))?.run(race));
    }
    if let Some(name) =
        options.names.iter().find(|name| !cases.iter().any(|case| case.name.contains(*name)))
    {
        return Err(format!("no case's name contains `{name}`: see --list").into());
    }
    cases.retain(|case| {
        let is_in = |names: &[String]| names.iter().any(|name| case.name.contains(name));
        (options.names.is_empty() || is_in(&options.names))
            && !is_in(&options.skip)
            && !(options.without_gpu && case.needs_gpu)
    });
    let names: Vec<_> = cases.iter().map(|case| case.name.as_str()).collect();
    if options.list {
        println!("{}", names.join("\n"));
        return Ok(ExitCode::SUCCESS);
    }

    let program = std::env::current_exe()?;
    let command = |name: &str| {
        let mut command = Command::new(&program);
        command.args(["--case", name, "--race", &options.race.to_string()]);
        command.args(options.without.iter().map(|wrapper| format!("--without={wrapper}")));
        command.envs(LOOPBACK).env_remove("NCCL_COMM_ID").env_remove("NCCL_COMM_BLOCKING");
        command
    };
    // Each case's context takes about half a gigabyte of the card.
    let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(16));
    let runner = runner::Runner {
        jobs: options.jobs.map_or(cores, NonZero::get),
        limit: race + Duration::from_secs(options.limit.into()),
        is_verbose: options.verbose,
    };
    Ok(runner.run(&names, command))
}
