//! Finding the headers that declare some names, in an installed CANN or in its source trees.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::abi::Declarations;
use super::bindings;
use crate::Error;

/// The headers of interest whose names do not start with `acl`.
const OTHER_HEADERS: [&str; 5] = [
    "op_errno.h",
    "rt_error_codes.h",
    "hccl.h",
    "hccl_comm.h",
    "hccl_types.h",
];
/// What other headers include, and under which path they do.
const INCLUDED_AS: [&str; 6] = [
    "acl/acl_base.h",
    "aclnn/acl_meta.h",
    "aclnnop/aclnn_util.h",
    "aclnn_util.h",
    "hccl/hccl_types.h",
    // In the torch-npu wheel.
    "third_party/hccl/inc/hccl/hccl_types.h",
];

/// CANN's headers, each with its priority: the position of the folder that it was found under.
pub(super) struct Folders {
    headers: Vec<(usize, PathBuf)>,
    include: Vec<PathBuf>,
}

impl Folders {
    pub fn scan(folders: &[PathBuf]) -> Result<Self, Error> {
        let mut headers = Vec::new();
        for (priority, folder) in folders.iter().enumerate() {
            fs::read_dir(folder).map_err(Error::io(folder))?;
            // An installation has dangling and circular links, which hold no header.
            let files = WalkDir::new(folder).follow_links(true).sort_by_file_name();
            let files = files
                .into_iter()
                .flatten()
                .map(walkdir::DirEntry::into_path);
            headers.extend(
                files
                    .filter(|file| is_cann_header(file))
                    .map(|file| (priority, file)),
            );
        }
        let mut include = folders.to_vec();
        for relative in INCLUDED_AS.map(Path::new) {
            // Source trees keep stubs of the same names, deeper down.
            let copies = headers.iter().filter(|(_, file)| file.ends_with(relative));
            let shallowest = copies.min_by_key(|(_, file)| file.iter().count());
            let root =
                shallowest.and_then(|(_, file)| file.ancestors().nth(relative.iter().count()));
            include.extend(root.map(Path::to_owned));
        }
        Ok(Self { headers, include })
    }

    /// Reads each header that mentions one of `names`, on its own, since two may contradict each other.
    pub fn declarations_of(&self, names: &HashSet<&str>) -> Result<VendorHeaders, Error> {
        let mut parsed = Vec::new();
        for (priority, file) in &self.headers {
            let text = fs::read(file).map_err(Error::io(file))?;
            let text = String::from_utf8_lossy(&text);
            let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            let mentioned: BTreeSet<_> = words.filter(|word| names.contains(word)).collect();
            if mentioned.is_empty() {
                continue;
            }
            parsed.push(Header {
                priority: *priority,
                file: file.clone(),
                declarations: self.parse(file, &mentioned),
                mentioned: mentioned.into_iter().map(String::from).collect(),
            });
        }
        VendorHeaders::new(parsed)
    }

    fn parse(&self, file: &Path, mentioned: &BTreeSet<&str>) -> Result<Declarations, Error> {
        let include = self
            .include
            .iter()
            .map(|folder| format!("-I{}", folder.display()));
        // aclnn's headers are C++. An enum can only be asked for by its own name, so all are.
        let builder = bindings::builder(file)
            .clang_args(["-x", "c++", "-std=c++17", "-w"])
            .clang_args(include)
            .allowlist_type("(acl|Hccl).*")
            .allowlist_item(Vec::from_iter(mentioned.iter().copied()).join("|"));
        Ok(Declarations::of(&bindings::run(builder, file)?))
    }
}

fn is_cann_header(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    OTHER_HEADERS.contains(&&*name) || (name.starts_with("acl") && name.ends_with(".h"))
}

struct Header<D> {
    priority: usize,
    file: PathBuf,
    mentioned: BTreeSet<String>,
    declarations: D,
}

/// What CANN's headers declare.
pub(super) struct VendorHeaders(Vec<Header<Declarations>>);

impl VendorHeaders {
    /// A header that cannot be read is an error, unless others declare all that it mentions.
    fn new(headers: Vec<Header<Result<Declarations, Error>>>) -> Result<Self, Error> {
        let mut readable = Vec::new();
        let mut unreadable = Vec::new();
        for Header {
            priority,
            file,
            mentioned,
            declarations,
        } in headers
        {
            match declarations {
                Ok(declarations) => readable.push(Header {
                    priority,
                    file,
                    mentioned,
                    declarations,
                }),
                Err(error) => unreadable.push((priority, mentioned, error)),
            }
        }
        let is_declared = |name: &String, latest: usize| {
            let found = readable.iter().filter(|header| header.priority <= latest);
            found.map(|header| &header.declarations).any(|declared| {
                declared.functions.contains_key(name) || declared.constants.contains_key(name)
            })
        };
        let needed = unreadable.into_iter().find(|(priority, mentioned, _)| {
            !mentioned.iter().all(|name| is_declared(name, *priority))
        });
        needed.map_or(Ok(Self(readable)), |(_, _, error)| Err(error))
    }

    /// Each declaration of `name` under the earliest folder that has one.
    pub fn find<T>(
        &self,
        name: &str,
        kind: impl Fn(&Declarations) -> &BTreeMap<String, T>,
    ) -> Vec<(&Path, &T)> {
        let declaring = self
            .0
            .iter()
            .filter_map(|header| Some((header, kind(&header.declarations).get(name)?)));
        let declaring: Vec<_> = declaring.collect();
        let earliest = declaring
            .iter()
            .filter(|(header, _)| header.priority == declaring[0].0.priority);
        earliest
            .map(|&(header, declared)| (header.file.as_path(), declared))
            .collect()
    }

    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.0.iter().map(|header| header.file.clone())
    }
}
