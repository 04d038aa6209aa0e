//! The support must itself fail when it should, or every test built on it would pass.

use std::env;

use crate::{Controls, DRIVER, StandIn, isolated};

const SOURCE: &str = "
    #include <cuda.h>
    int release = CUDA_VERSION, extra = EXTRA;
    void fill(char *bytes, int count) { while (count--) bytes[count] = 1; }
";

fn driver(extra: i32) -> StandIn {
    StandIn::new(DRIVER, "13.0", SOURCE).define(&format!("EXTRA={extra}"))
}

#[test]
fn each_call_gets_its_own_process_and_environment() {
    for extra in [1, 2] {
        isolated(
            |child| child.stand_in(&driver(extra)).prints(&format!("saw {extra}")),
            || {
                assert_eq!(env::var_os("PATH"), None);
                assert_eq!(Controls::of(DRIVER).get("release"), 13000);
                println!("saw {}", Controls::of(DRIVER).get("extra"));
            },
        );
    }
}

#[test]
#[should_panic(expected = "the body's own words")]
fn a_failing_body_fails_the_test() {
    isolated(|child| child, || panic!("the body's own words"));
}

#[test]
#[should_panic(expected = "did not finish its body")]
fn a_body_that_exits_early_fails_the_test() {
    isolated(|child| child, || std::process::exit(0));
}

#[test]
fn valgrind_sees_an_overrun_in_a_stand_in() {
    // A child has no `PATH`, and is under valgrind already.
    if env::var_os("PATH").is_some() && crate::child::on_path("valgrind").is_none() {
        return crate::skip("valgrind is not installed");
    }
    let outcome = std::panic::catch_unwind(|| {
        isolated(
            |child| child.stand_in(&driver(1)).valgrind(),
            || {
                type Fill = unsafe extern "C" fn(*mut u8, i32);
                let mut bytes = vec![0; 8];
                // SAFETY: not sound, on purpose: the ninth byte lands in valgrind's red zone.
                unsafe { Controls::of(DRIVER).symbol::<Fill>("fill")(bytes.as_mut_ptr(), 9) };
            },
        )
    });
    let message = outcome.expect_err("the test fails").downcast::<String>().expect("with text");
    assert!(message.contains("Invalid write of size 1"), "{message}");
}
