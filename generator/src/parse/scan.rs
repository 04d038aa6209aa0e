//! Reads from the headers' text what libclang does not pass on: topics, macro names, deprecations.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::c::{Topic, is_identifier, is_word};
use crate::policy::{Parse, matches_any};

/// A file's index, and an offset in it.
pub(super) type Place = (usize, usize);

const MAX_HEADER_BYTES: u64 = 64 << 20;

/// The library's own headers: those that policy names and all that they include.
#[derive(Default)]
pub(super) struct Headers {
    files: Vec<File>,
    /// The titles of Doxygen groups.
    titles: HashMap<String, String>,
    topics: Vec<Topic>,
}

struct File {
    path: PathBuf,
    feature: Option<String>,
    /// The text with comments blanked, at the same offsets.
    code: String,
    /// The group that is open from each offset on.
    groups: Vec<(usize, Option<String>)>,
    /// The other doc comments, each with the offset of its end.
    comments: Vec<(usize, String)>,
}

pub(super) struct Define {
    pub name: String,
    pub params: Option<Vec<String>>,
    pub place: Place,
}

pub(super) fn check_relative(name: &str) -> Result<()> {
    let plain = |part: &str| {
        !matches!(part, "" | "." | "..")
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    ensure!(
        name.split('/').all(plain),
        "{name:?} is not a header's name, such as \"crt/defines.h\""
    );
    Ok(())
}

impl Headers {
    pub fn read(settings: &Parse, include: &[PathBuf]) -> Result<Self> {
        let mut headers = Self::default();
        let main = settings.headers.iter().map(|name| (name, None));
        let gated = settings
            .features
            .iter()
            .flat_map(|(feature, names)| names.iter().map(move |name| (name, Some(feature))));
        let find =
            |name: &str| include.iter().map(|folder| folder.join(name)).find(|path| path.is_file());
        for (name, feature) in main.chain(gated) {
            check_relative(name)?;
            let path = find(name)
                .with_context(|| format!("no component of this library has the header {name}"))?;
            let mut pending = vec![path];
            while let Some(path) = pending.pop() {
                if headers.files.iter().any(|file| file.path == path) {
                    continue;
                }
                let file = File::read(path, feature.cloned(), &mut headers.titles)?;
                let included = file
                    .directives("include")
                    .map(|(_, rest)| rest.trim().trim_matches(['"', '<', '>']));
                pending.extend(
                    included.filter(|name| !matches_any(&settings.ignore, name)).filter_map(find),
                );
                headers.files.push(file);
            }
        }
        Ok(headers)
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().map(|file| file.path.clone()).collect()
    }

    pub fn file(&self, path: &str) -> Option<usize> {
        self.files.iter().position(|file| file.path == Path::new(path))
    }

    /// Each macro that some branch defines. Names with a leading underscore are the compiler's.
    pub fn defines(&self) -> Vec<Define> {
        let (mut defines, mut names) = (Vec::new(), HashSet::new());
        for (index, file) in self.files.iter().enumerate() {
            for (offset, rest) in file.directives("define") {
                let rest = rest.trim_start();
                let (name, after) = rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len()));
                if is_identifier(name) && !name.starts_with('_') && names.insert(name) {
                    let list = after.strip_prefix('(').and_then(|after| after.split_once(')'));
                    let params = list.map(|(list, _)| words(list).map(str::to_owned).collect());
                    defines.push(Define { name: name.to_owned(), params, place: (index, offset) });
                }
            }
        }
        defines
    }

    /// Whether a header has a `static` function called `name`.
    pub fn defines_inline(&self, name: &str) -> bool {
        self.files.iter().any(|file| {
            file.code.match_indices("static").any(|(offset, _)| {
                let head = file.code[offset..].split(['(', ';']).next().unwrap_or_default();
                words(head).last() == Some(name)
            })
        })
    }

    /// Whether the declaration whose name is at `offset` carries a mark that this release gives effect.
    pub fn is_deprecated(
        &self,
        file: usize,
        offset: usize,
        expansions: &BTreeMap<String, String>,
    ) -> bool {
        let before = self.files[file].code.get(..offset).unwrap_or_default();
        let statement = before.rsplit([';', '{', '}']).next().unwrap_or_default();
        let lines = statement.lines().rev().take_while(|line| !line.trim_start().starts_with('#'));
        let mut marks =
            lines.flat_map(words).filter(|word| word.to_ascii_lowercase().contains("deprecated"));
        marks.any(|mark| expansions.get(mark).is_none_or(|text| !text.is_empty()))
    }

    /// The doc comments between the previous declaration and the one whose name is at `place`.
    pub fn doc(&self, (file, offset): Place) -> String {
        let file = &self.files[file];
        let before = file.code.get(..offset).unwrap_or_default();
        let previous = before.rfind([';', '}']).unwrap_or(0);
        let index = |offset: usize| file.comments.partition_point(|(end, _)| *end <= offset);
        let comments = &file.comments[index(previous)..index(offset)];
        let lines = comments.iter().flat_map(|(_, text)| text.trim_end_matches("*/").lines());
        let lines = lines.map(|line| line.trim_start().trim_start_matches('*').trim());
        lines.collect::<Vec<_>>().join("\n").trim().to_owned()
    }

    /// The index of the topic at `place`. Outside the library's headers there is one for all.
    pub fn topic(&mut self, place: Option<Place>) -> usize {
        let topic = match place {
            None => Topic { title: "Foreign types".to_owned(), ..Topic::default() },
            Some((file, offset)) => {
                let file = &self.files[file];
                let opened = file.groups.partition_point(|(start, _)| *start <= offset);
                let group = opened.checked_sub(1).and_then(|index| file.groups[index].1.clone());
                let title = match &group {
                    Some(group) => self.titles.get(group).unwrap_or(group).clone(),
                    None => {
                        file.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
                    }
                };
                Topic { title, group, feature: file.feature.clone() }
            }
        };
        self.topics.iter().position(|known| *known == topic).unwrap_or_else(|| {
            self.topics.push(topic);
            self.topics.len() - 1
        })
    }

    pub fn into_topics(self) -> Vec<Topic> {
        self.topics
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word(c)).filter(|word| !word.is_empty())
}

impl File {
    fn read(
        path: PathBuf,
        feature: Option<String>,
        titles: &mut HashMap<String, String>,
    ) -> Result<Self> {
        let context = || format!("cannot read {}", path.display());
        let size = path.metadata().with_context(context)?.len();
        ensure!(size <= MAX_HEADER_BYTES, "{} is larger than the limit of 64 MiB", path.display());
        let mut bytes = std::fs::read(&path).with_context(context)?;
        // Offsets must stay libclang's, so other encodings are replaced byte for byte.
        bytes.iter_mut().filter(|byte| !byte.is_ascii()).for_each(|byte| *byte = b' ');
        let text = String::from_utf8(bytes).with_context(context)?;

        let code = String::with_capacity(text.len());
        let mut file = Self { path, feature, code, groups: Vec::new(), comments: Vec::new() };
        let mut open = Vec::new();
        let mut rest = text.as_str();
        while let Some(start) = rest.find(['/', '"']) {
            file.code.push_str(&rest[..start]);
            rest = &rest[start..];
            let end_of =
                |end: &str| rest[2..].find(end).map_or(rest.len(), |at| at + 2 + end.len());
            let length = if rest.starts_with("/*") {
                end_of("*/")
            } else if rest.starts_with("//") {
                end_of("\n")
            } else {
                let length = rest
                    .strip_prefix('"')
                    .and_then(|text| text.find(['"', '\n']))
                    .map_or(1, |at| at + 2);
                file.code.push_str(&rest[..length]);
                rest = &rest[length..];
                continue;
            };
            let comment = &rest[..length];
            if comment.starts_with("/**") && follow_groups(comment, &mut open, titles) {
                file.groups.push((file.code.len(), open.last().cloned().flatten()));
            } else if ["/**", "/*!", "///", "//!"].iter().any(|mark| comment.starts_with(mark))
                && !comment[3..].starts_with('<')
            {
                file.comments.push((file.code.len() + length, comment[3..].to_owned()));
            }
            file.code.extend(comment.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
            rest = &rest[length..];
        }
        file.code.push_str(rest);
        Ok(file)
    }

    /// The offset and the rest of the line of each directive called `name`.
    fn directives<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
        self.code.match_indices('#').filter_map(move |(offset, _)| {
            let line = self.code[offset + 1..].lines().next()?;
            Some((offset, line.trim_start().strip_prefix(name)?))
        })
    }
}

/// Applies a comment's Doxygen group commands to the `open` stack, and says whether it had any.
fn follow_groups(
    comment: &str,
    open: &mut Vec<Option<String>>,
    titles: &mut HashMap<String, String>,
) -> bool {
    let (mut named, mut changed) = (None, false);
    for (offset, _) in comment.match_indices(['@', '\\']) {
        let command = &comment[offset + 1..];
        if let Some(rest) =
            command.strip_prefix("defgroup").or_else(|| command.strip_prefix("addtogroup"))
        {
            let line = rest.lines().next().unwrap_or_default().trim().trim_end_matches("*/");
            let (group, title) = line.split_once(' ').unwrap_or((line, ""));
            if is_identifier(group) {
                let title = title.split(['[', '(', '@']).next().unwrap_or_default().trim();
                if !title.is_empty() {
                    titles.entry(group.to_owned()).or_insert_with(|| title.to_owned());
                }
                named = Some(group.to_owned());
            }
        } else if command.starts_with('{') {
            open.push(named.take().or_else(|| open.last().cloned().flatten()));
            changed = true;
        } else if command.starts_with('}') {
            open.pop();
            changed = true;
        }
    }
    changed
}
