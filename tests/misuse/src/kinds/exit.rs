//! Ends the process while other threads build, use and drop scenes.

use std::process::{self, Command};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use crate::draw::{Call, Chooser, Draw};
use crate::libraries::Library;
use crate::setting::Setting;
use crate::{Checked, ensure, race};

/// It is set in the processes that exit, to the number of the way.
const WAY: &str = "CUDABIND_MISUSE_EXIT";
/// The ways to end: from `main` or from another thread, and for `main` also during the first calls.
const WAYS: usize = 3;
/// How long the threads may take to get to work, on a card that other cases keep busy.
const LONGEST_START: Duration = Duration::from_secs(60);
/// The exit waits up to 10 seconds for a call, and then the libraries' destructors run.
const LONGEST_EXIT: Duration = Duration::from_secs(30);

/// Starts this same case again and again, since a process exits only once.
pub fn run(
    library: &'static Library,
    setting: &'static Setting,
    calls: &[&'static Call],
    time: Duration,
) -> Checked {
    if let Ok(way) = env::var(WAY) {
        return exit_amid_work(library, setting, calls, way.parse()?);
    }
    race::repeat(time, || {
        for way in 0..WAYS {
            let mut command = Command::new(env::current_exe()?);
            let status = command.args(env::args_os().skip(1)).env(WAY, way.to_string()).status()?;
            ensure(status.success(), format!("way {way} of exiting gave {status}"))?;
        }
        Ok(())
    })
}

fn exit_amid_work(
    library: &'static Library,
    setting: &'static Setting,
    calls: &[&'static Call],
    way: usize,
) -> Checked {
    let (start, (exiting, has_begun)) = (Instant::now(), mpsc::channel());
    // The runner would end only the process that waits for this one.
    thread::spawn(move || {
        match has_begun.recv_timeout(LONGEST_START) {
            Err(RecvTimeoutError::Timeout) => eprintln!("the threads did not get to work"),
            _ => {
                thread::sleep(LONGEST_EXIT);
                eprintln!("the exit hangs");
            }
        }
        process::abort();
    });
    if way > 0 {
        (setting.build)()?;
    }
    let (at_work, started) = mpsc::channel();
    // One thread only creates and drops, one mostly calls, and one does both.
    let workers = [0, 1000, 10].map(|calls_on_a_scene| {
        let (calls, at_work) = (calls.to_vec(), at_work.clone());
        thread::spawn(move || {
            loop {
                // An error is what a thread is to get once the exit has begun.
                let Ok(mut scene) = (library.enter)().and_then(|()| (setting.build)()) else {
                    continue;
                };
                for _ in 0..calls_on_a_scene {
                    Draw::run(calls[fastrand::usize(..calls.len())], &mut scene, Chooser::Crowded);
                    _ = at_work.send(());
                }
                scene.settle();
            }
        })
    });
    if way > 0 {
        started.recv()?;
    }
    drop((workers, started));
    thread::sleep(Duration::from_micros(fastrand::u64(..1 << fastrand::u32(10..18))));
    println!("way {way} exits after {:.1?}", start.elapsed());
    exiting.send(())?;
    if way == 2 {
        _ = thread::spawn(|| process::exit(0)).join();
    }
    Ok(())
}
