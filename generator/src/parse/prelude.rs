//! Stands in for the system's headers, so that the result is the same on every host.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::c::is_identifier;
use crate::policy::Parse;

/// What the vendor's headers use of C and POSIX, for x86_64 Linux.
const PRELUDE: &str = "#pragma once
typedef unsigned long size_t;
typedef long ssize_t;
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
typedef long intptr_t;
typedef unsigned long uintptr_t;
typedef int64_t off_t;
typedef int64_t loff_t;
struct timespec { int64_t tv_sec; int64_t tv_nsec; };
struct sockaddr;
#define bool _Bool
#define true 1
#define false 0
#define NULL ((void *)0)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
int abs(int);
";

const SYSTEM_HEADERS: &[&str] = &[
    "arpa/inet.h",
    "limits.h",
    "stdbool.h",
    "stddef.h",
    "stdint.h",
    "stdlib.h",
    "sys/socket.h",
    "sys/types.h",
    "time.h",
];

/// Writes the system headers, and the foreign ones that `settings` describes, into `folder`.
pub(super) fn write(folder: &Path, settings: &Parse) -> Result<()> {
    const INCLUDE: &str = "#pragma once\n#include <cudabind_prelude.h>\n";
    let mut files = vec![("cudabind_prelude.h", PRELUDE.to_owned())];
    files.extend(SYSTEM_HEADERS.iter().map(|&name| (name, INCLUDE.to_owned())));
    for (name, typedefs) in &settings.foreign {
        let mut text = INCLUDE.to_owned();
        for (alias, target) in typedefs {
            let plain = target.split([' ', '*']).all(|word| word.is_empty() || is_identifier(word));
            ensure!(
                plain && is_identifier(alias),
                "`{alias} = {target:?}` in [parse.foreign] is not a name and a C type"
            );
            text += &format!("typedef {target} {alias};\n");
        }
        files.push((name, text));
    }
    for (name, text) in files {
        super::scan::check_relative(name)?;
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, text))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
