//! Calls the safe wrappers of the further libraries on a GPU, as a careless program would: with
//! wild enums and numbers, with every key, and with drops in any order. It changes no setting of the card.
//!
//! Each library runs in a process of its own, so that a crash names it.

mod cublas;
mod cublaslt;
mod cudnn;
mod cudnn_backend;
mod cufft;
mod cupti;
mod cupti_exit;
mod curand;
mod cusolver;
mod cusparse;
mod cusparselt;
mod nccl;

use std::process::{Command, ExitCode};

use cudabind_driver::Error;
use cudabind_driver::v13_0 as cu;

type Checked<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// It runs with the first device's primary context current, and says what it has checked.
type Check = fn() -> Checked<String>;

const CHECKS: &[(&str, Check)] = &[
    ("cublas", cublas::run),
    ("cublaslt", cublaslt::run),
    ("cudnn", cudnn::run),
    ("cudnn_backend", cudnn_backend::run),
    ("cufft", cufft::run),
    ("cupti", cupti::run),
    ("cupti_exit", cupti_exit::run),
    ("curand", curand::run),
    ("cusolver", cusolver::run),
    ("cusparse", cusparse::run),
    ("cusparselt", cusparselt::run),
    ("nccl", nccl::run),
];

/// The status of a check whose library is not installed.
const SKIPPED: u8 = 77;

/// Fails with `what` unless `holds`.
fn ensure(holds: bool, what: impl Into<String>) -> Checked {
    if holds { Ok(()) } else { Err(what.into().into()) }
}

fn run_one(name: &str) -> Checked<ExitCode> {
    let (_, check) = CHECKS.iter().find(|(it, _)| *it == name).ok_or("there is no such check")?;
    cu::init(0)?;
    cu::ctx_set_current(Some(cu::device_primary_ctx_retain(cu::device_get(0)?)?))?;
    match check() {
        Ok(what) => println!("{name}: {what}"),
        Err(error) if matches!(error.downcast_ref(), Some(Error::NoLibrary(_))) => {
            println!("{name}: SKIPPED: the library is not installed");
            return Ok(ExitCode::from(SKIPPED));
        }
        Err(error) => return Err(error),
    }
    Ok(ExitCode::SUCCESS)
}

fn main() -> Checked<ExitCode> {
    // SAFETY: there is no other thread yet.
    unsafe { nccl::stay_on_this_machine() };
    if let Some(name) = std::env::args().nth(1) {
        return run_one(&name);
    }
    let (mut passed, mut failed) = (0, 0);
    for (name, _) in CHECKS {
        match Command::new(std::env::current_exe()?).arg(name).status()? {
            status if status.success() => passed += 1,
            status if status.code() == Some(SKIPPED.into()) => {}
            status => {
                println!("{name}: FAILED: {status}");
                failed += 1;
            }
        }
    }
    Ok(ExitCode::from(match (passed, failed) {
        (0, 0) => SKIPPED,
        (_, 0) => 0,
        _ => 1,
    }))
}
