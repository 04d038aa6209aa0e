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
    assert!(message.contains("cudabind_tests_support::child::isolated"), "{message}");
}

#[test]
fn a_new_policy_is_found_with_its_releases_and_files() {
    let root = tempfile::tempdir().unwrap();
    let config = root.path().join("headers-config");
    std::fs::create_dir(&config).unwrap();
    for name in ["releases.lock", "sources.toml"] {
        std::fs::copy(crate::workspace().join("headers-config").join(name), config.join(name))
            .unwrap();
    }
    let policy = "parse = { components = ['cufile'], headers = ['new.h'] }\nload.linux = 'libnew.so.{major}'";
    std::fs::write(config.join("new.toml"), policy).unwrap();
    let [found] = &crate::policies_in(root.path())[..] else { panic!("there is one policy") };
    assert_eq!((&*found.name, found.headers()), ("new", vec!["new.h"]));
    assert_eq!(
        (found.file.variable(), &*found.file.soname("13.0")),
        ("CUDABIND_NEW_LIBRARY", "libnew.so.13")
    );
    assert!(found.releases.contains(&"12.6".into()) && !found.releases.contains(&"12.5".into()));
}

#[test]
fn a_policy_with_its_own_line_is_found_with_its_versions_and_files() {
    let root = tempfile::tempdir().unwrap();
    let config = root.path().join("headers-config");
    std::fs::create_dir(&config).unwrap();
    let policy = "parse.components = ['net']\n[load]\nlinux = 'libnet.so.1'\nsince.'2.10'.linux = 'libnet.so.2'";
    for (name, text) in [
        ("sources.toml", "components.net.line.'2.9' = { package = 'net', toolkit = '13.0' }"),
        ("releases.lock", "releases.'13.0'.other = {}\nlines.net.'2.9' = {}"),
        ("net.toml", policy),
    ] {
        std::fs::write(config.join(name), text).unwrap();
    }
    let [found] = &crate::policies_in(root.path())[..] else { panic!("there is one policy") };
    assert_eq!((&found.releases[..], found.toolkit_release("2.9")), (&["2.9".into()][..], "13.0"));
    assert_eq!(["2.9", "2.10"].map(|it| found.file.soname(it)), ["libnet.so.1", "libnet.so.2"]);
}

#[test]
fn the_policies_name_the_files_that_nvidia_ships() {
    use crate::{CUFILE, DRIVER, NVML, NVRTC, RUNTIME};
    let known = [
        ("cufile", CUFILE),
        ("driver", DRIVER),
        ("nvml", NVML),
        ("nvrtc", NVRTC),
        ("runtime", RUNTIME),
    ];
    known.iter().for_each(|(name, file)| assert_eq!(crate::Policy::named(name).file, *file));
}
