//! Programs that misuse the capture of a stream.
//!
//! They begin it with the deprecated wrapper, as released programs do, and try what its lock covers.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{mem, thread};

use cudabind_core::Result;

use super::scenes::{Capture, walk};
use super::{CAPTURE_MODES, RELAXED, api, enter, new_event, new_stream};
use crate::libraries::{programs, show};
use crate::race::{self, Gate};
use crate::{Checked, ensure};

programs! {
    capture_ended_on_two_threads: "stream_end_capture";
    capture_ended_while_events_are_recorded: "event_record";
    capture_ended_while_its_info_is_read: "stream_get_capture_info";
    capture_ended_while_its_status_is_read: "stream_is_capturing";
    capture_outlives_its_thread: "stream_end_capture";
    external_event_recorded_and_dropped: "event_record_with_flags";
    external_event_awaited_and_dropped: "stream_wait_event";
}

/// The flag with which recording or awaiting an event makes a node that refers to it.
const EXTERNAL: u32 = 1;

fn capture_ended_on_two_threads(time: Duration) -> Checked {
    race::repeat(time, || {
        let capture = Capture::begin(RELAXED)?;
        let end = |gate: &Gate| {
            gate.start();
            api::stream_end_capture(&capture.origin)
        };
        if let (Ok(first), Ok(second)) = race::pair(enter, end, end) {
            let is_one = first.as_raw() == second.as_raw();
            mem::forget((first, second));
            ensure(!is_one, "two owners of one graph")?;
        }
        Ok(())
    })
}

/// Begins and ends captures on one stream, while another thread calls `meddle` without a pause.
fn end_while<T>(time: Duration, meddle: impl Fn(&Capture) -> Result<T> + Sync) -> Checked {
    let (capture, is_over) = (Capture::begin(RELAXED)?, AtomicBool::new(false));
    let Capture { origin, joined, fork, join } = &capture;
    let cycle = |_: &Gate| {
        let result = race::repeat(time, || {
            // The other thread may spoil the capture at any point, so any of these may fail.
            let _ = api::stream_end_capture(origin);
            let _ = api::stream_begin_capture(origin, RELAXED);
            let _ = api::event_record(fork, origin);
            let _ = api::stream_wait_event(joined, fork, 0);
            let _ = api::event_record(join, joined);
            let _ = api::stream_wait_event(origin, join, 0);
            Ok(())
        });
        is_over.store(true, Ordering::SeqCst);
        result
    };
    let meddle = |_: &Gate| {
        while !is_over.load(Ordering::SeqCst) {
            let _ = meddle(&capture);
        }
    };
    race::pair(enter, cycle, meddle).0
}

fn either_stream(capture: &Capture) -> &api::OwnedStream {
    if fastrand::bool() { &capture.origin } else { &capture.joined }
}

fn capture_ended_while_events_are_recorded(time: Duration) -> Checked {
    let event = new_event()?;
    end_while(time, |capture| api::event_record(&event, either_stream(capture)))
}

fn capture_ended_while_its_info_is_read(time: Duration) -> Checked {
    end_while(time, |capture| api::stream_get_capture_info(either_stream(capture)).map(drop))
}

fn capture_ended_while_its_status_is_read(time: Duration) -> Checked {
    end_while(time, |capture| api::stream_is_capturing(either_stream(capture)))
}

fn capture_outlives_its_thread(_: Duration) -> Checked {
    for mode in CAPTURE_MODES {
        for is_ended in [true, false] {
            let begin = move || enter().and_then(|()| Capture::begin(mode));
            let capture = thread::spawn(begin).join().expect("a panic ends the process")?;
            if is_ended {
                let _ = show(&format!("ending {mode:?}"), api::stream_end_capture(&capture.origin));
            }
            drop(capture);
            let _ = show("synchronising after its drop", super::synchronize());
        }
    }
    Ok(())
}

/// Captures the one node that `add` makes for an event, and drops the event. Unless the call is
/// refused, the event must live on: no new one may get its address.
fn drop_external_event(
    add: impl Fn(&api::OwnedEvent, &api::OwnedStream) -> Result<()>,
    event_of: impl Fn(api::GraphNode<'_>) -> Result<usize>,
) -> Checked {
    let (stream, event) = (new_stream()?, new_event()?);
    api::stream_begin_capture(&stream, RELAXED)?;
    if show("the call", add(&event, &stream)).is_err() {
        return Ok(());
    }
    let graph = api::stream_end_capture(&stream)?;
    drop(event);
    let events = (0..1000).map(|_| new_event()).collect::<Result<Vec<_>>>()?;
    let kept = event_of(api::graph_get_nodes(&graph)?[0])?;
    let is_reused = events.iter().any(|event| event.as_raw().addr() == kept);
    drop(events);
    walk(graph.as_handle());
    ensure(!is_reused, "the graph keeps a dead event, whose address a new one has taken")
}

fn external_event_recorded_and_dropped(_: Duration) -> Checked {
    drop_external_event(
        |event, stream| api::event_record_with_flags(event, stream, EXTERNAL),
        |node| Ok(api::graph_event_record_node_get_event(node)?.addr()),
    )
}

fn external_event_awaited_and_dropped(_: Duration) -> Checked {
    drop_external_event(
        |event, stream| api::stream_wait_event(stream, event, EXTERNAL),
        |node| Ok(api::graph_event_wait_node_get_event(node)?.addr()),
    )
}
