//! The files of `torch.save`: a zip archive with a pickle, and a member for each storage.

use std::collections::{HashMap, HashSet};
use std::io::{BufReader, Read, Seek, SeekFrom};

use zip::{CompressionMethod, ZipArchive};

use super::pickle::{self, Pickle, Value};
use super::{
    Contents, MAX_NAME_BYTES, Problem, Section, StoredTensor, dtype, element_count, require,
};

pub(super) const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
/// The pickled number with which the format before PyTorch 1.6 starts.
const LEGACY_MAGIC: &[u8] = b"\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";

const MAX_DEPTH: usize = 64;
const MAX_TENSORS: usize = 1 << 20;
/// A container counts each time that it is referred to.
const MAX_VALUES: usize = 1 << 24;

pub(super) fn is_saved(file: &Section) -> Result<bool, Problem> {
    Ok(file.head(4)? == ZIP_MAGIC || is_legacy(file)?)
}

fn is_legacy(file: &Section) -> Result<bool, Problem> {
    let head = file.head(32)?;
    let mut windows = head.windows(LEGACY_MAGIC.len());
    Ok(head.starts_with(b"\x80") && windows.any(|window| window == LEGACY_MAGIC))
}

pub(super) fn read(file: &Section) -> Result<Contents, Problem> {
    require!(
        !is_legacy(file)?,
        "it is in the legacy format of torch.save, which is not read: load it and save it again, \
         without _use_new_zipfile_serialization=False"
    );
    let members = members(file)?;
    let Some(pickled) = members.get("data.pkl") else {
        return Err("it is a zip archive, but not from torch.save: it has no data.pkl".into());
    };
    if let Some(order) = members.get("byteorder") {
        require!(order.head(8)? == b"little", "it is not little-endian");
    }
    let bytes = pickle::load(pickled)?;
    let pickle = Pickle::parse(&bytes)?;
    let mut walk = Walk {
        pickle: &pickle,
        members: &members,
        contents: Contents::default(),
        name: String::new(),
        ancestors: Vec::new(),
        values: 0,
    };
    walk.visit(pickle.root)?;
    let mut names = HashSet::new();
    for StoredTensor { name, .. } in &walk.contents.tensors {
        require!(names.insert(name), "two of its tensors are named {name}");
    }
    Ok(walk.contents)
}

/// The members of the archive, by their names within its one folder.
fn members<'a>(file: &Section<'a>) -> Result<HashMap<String, Section<'a>>, Problem> {
    require!(
        file.head(4)? == ZIP_MAGIC,
        "it is not a file of torch.save, which starts as a zip archive"
    );
    let mut reader = BufReader::with_capacity(512, file.file);
    reader.seek(SeekFrom::Start(file.start))?;
    let corrupt = |error| format!("it is truncated or corrupt: {error}");
    let mut archive = ZipArchive::new(reader.take(file.length)).map_err(corrupt)?;
    let mut members = HashMap::new();
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index).map_err(corrupt)?;
        let path = String::from_utf8_lossy(member.name_raw());
        let Some((_, name)) = path.split_once('/') else {
            continue;
        };
        require!(
            !name.starts_with("code/"),
            "it is a TorchScript archive: save the module's state_dict() instead"
        );
        require!(
            member.compression() == CompressionMethod::Stored,
            "its member {path} is compressed, which torch.save never does"
        );
        let start = member.data_start().ok_or("a member has no data")?;
        members.insert(name.to_owned(), file.part(start, member.size())?);
    }
    Ok(members)
}

/// A walk through nested containers.
struct Walk<'a> {
    pickle: &'a Pickle<'a>,
    members: &'a HashMap<String, Section<'a>>,
    contents: Contents,
    /// The keys that lead to the current value.
    name: String,
    ancestors: Vec<Value>,
    values: usize,
}

/// The arguments from which PyTorch would rebuild a plain tensor.
struct RebuildArguments<'a> {
    storage_key: &'a str,
    dtype: &'a str,
    storage_offset: u64,
    shape: Vec<u64>,
    strides: Vec<u64>,
    /// PyTorch negates or conjugates the stored values when it reads them.
    is_neg_or_conj: bool,
}

impl Walk<'_> {
    fn visit(&mut self, value: Value) -> Result<(), Problem> {
        let pickle = self.pickle;
        self.values += 1;
        require!(
            self.values <= MAX_VALUES
                && self.contents.tensors.len() + self.contents.unreadable.len() <= MAX_TENSORS,
            "it holds more than the limit of {MAX_TENSORS} tensors or {MAX_VALUES} values"
        );
        if let Some(items) = pickle.items(value) {
            for (position, &[key, item]) in items.iter().enumerate() {
                match (key, pickle.text(key)) {
                    (_, Some(text)) => self.descend(value, text, item)?,
                    (Value::Int(number), _) => self.descend(value, &number.to_string(), item)?,
                    _ => self.descend(value, &format!("#{position}"), item)?,
                }
            }
        } else if let Some(items) = pickle.sequence(value) {
            for (position, &item) in items.iter().enumerate() {
                self.descend(value, &position.to_string(), item)?;
            }
        } else if let Some(call) = pickle.call(value) {
            self.object(call.function, call.arguments)
                .map_err(|problem| format!("the tensor `{}`: {problem}", self.name))?;
        } else if pickle.persistent_id(value).is_some() {
            self.unreadable("a storage with no shape".into());
        }
        Ok(())
    }

    fn descend(&mut self, container: Value, key: &str, item: Value) -> Result<(), Problem> {
        require!(
            self.ancestors.len() < MAX_DEPTH,
            "it nests more than the limit of {MAX_DEPTH} containers"
        );
        let outer_length = self.name.len();
        require!(
            outer_length + key.len() < MAX_NAME_BYTES,
            "a name has more than {MAX_NAME_BYTES} bytes"
        );
        if !self.ancestors.is_empty() {
            self.name.push('.');
        }
        self.name.push_str(key);
        self.ancestors.push(container);
        // A container that holds itself has nothing new there.
        if !self.ancestors.contains(&item) {
            self.visit(item)?;
        }
        self.ancestors.pop();
        self.name.truncate(outer_length);
        Ok(())
    }

    fn object(&mut self, function: Value, arguments: Value) -> Result<(), Problem> {
        let pickle = self.pickle;
        let (function, arguments) = unwrapped(pickle, function, arguments);
        let (module, name) = pickle.global(function).unwrap_or(("builtins", "object"));
        let dtype_is_argument = match (module, name) {
            ("torch._utils", "_rebuild_tensor" | "_rebuild_tensor_v2")
            | ("torch_npu.utils.storage", "_rebuild_npu_tensor") => false,
            ("torch._utils", "_rebuild_tensor_v3") => true,
            // A shape, a device, and bytes under protocol 2.
            ("torch", "Size" | "device") | ("_codecs", "encode") => return Ok(()),
            _ => {
                self.unreadable(describe(module, name));
                return Ok(());
            }
        };
        let view =
            RebuildArguments::of(pickle, arguments, dtype_is_argument).ok_or("it is malformed")?;
        match dtype::from_torch(view.dtype) {
            None => self.unreadable(format!("a tensor of {:.100}", view.dtype)),
            Some(_) if view.is_neg_or_conj => {
                self.unreadable("a negated or conjugated view".into())
            }
            Some((dtype, bits)) => {
                let tensor = self.locate(view, dtype, u64::from(bits / 8))?;
                self.contents.tensors.push(tensor);
            }
        }
        Ok(())
    }

    fn unreadable(&mut self, what: String) {
        self.contents.unreadable.push((self.name.clone(), what));
    }

    fn locate(
        &self,
        view: RebuildArguments,
        dtype: &str,
        size: u64,
    ) -> Result<StoredTensor, Problem> {
        let member = format!("data/{:.100}", view.storage_key);
        let storage = self.members.get(&member);
        let storage = storage.ok_or_else(|| format!("the archive has no member {member}"))?;
        let mut bytes = storage.start..storage.start;
        let mut is_row_major = true;
        if element_count(&view.shape)? > 0 {
            let mut last = view.storage_offset;
            let mut row_major_stride = 1;
            for (&length, &stride) in view.shape.iter().zip(&view.strides).rev() {
                last = last.saturating_add(stride.saturating_mul(length - 1));
                is_row_major &= length == 1 || stride == row_major_stride;
                row_major_stride *= length;
            }
            require!(
                last < storage.length / size,
                "it reaches past the {} bytes of its storage",
                storage.length
            );
            bytes = storage.start + view.storage_offset * size..storage.start + (last + 1) * size;
        }
        Ok(StoredTensor {
            name: self.name.clone(),
            dtype: dtype.to_owned(),
            shape: view.shape,
            strides: (!is_row_major).then_some(view.strides),
            bytes,
            ..StoredTensor::default()
        })
    }
}

/// The call that makes the data of a parameter, or of an instance of a subclass.
fn unwrapped(pickle: &Pickle, mut function: Value, mut arguments: Value) -> (Value, Value) {
    for _ in 0..MAX_DEPTH {
        let name = pickle.global(function).map(|(_, name)| name);
        (function, arguments) = match (name, pickle.sequence(arguments)) {
            (Some("_rebuild_from_type_v2"), Some(&[function, _, arguments, _])) => {
                (function, arguments)
            }
            (
                Some(
                    "_rebuild_parameter"
                    | "_rebuild_parameter_with_state"
                    | "_rebuild_device_tensor_from_cpu_tensor",
                ),
                Some(&[data, ..]),
            ) => match pickle.call(data) {
                Some(call) => (call.function, call.arguments),
                None => break,
            },
            _ => break,
        };
    }
    (function, arguments)
}

fn describe(module: &str, name: &str) -> String {
    match name {
        "_rebuild_sparse_tensor" => "a sparse tensor".into(),
        "_rebuild_qtensor" => "a quantised tensor".into(),
        "_rebuild_nested_tensor" => "a nested tensor".into(),
        "_rebuild_meta_tensor_no_storage" => "a meta tensor".into(),
        "_rebuild_wrapper_subclass" => "a tensor subclass, such as DTensor".into(),
        _ => format!("an object made by {module:.100}.{name:.100}"),
    }
}

impl<'a> RebuildArguments<'a> {
    fn of(pickle: &Pickle<'a>, arguments: Value, dtype_is_argument: bool) -> Option<Self> {
        let &[storage, offset, shape, strides, ref rest @ ..] = pickle.sequence(arguments)? else {
            return None;
        };
        let &[_, storage_class, key, ..] = pickle.sequence(pickle.persistent_id(storage)?)? else {
            return None;
        };
        // After the strides come `requires_grad` and the hooks, then any dtype, then any flags.
        let dtype = if dtype_is_argument {
            *rest.get(2)?
        } else {
            storage_class
        };
        let has_flag = |name| {
            let flag = rest.last().and_then(|&flags| pickle.get(flags, name));
            flag == Some(Value::Bool(true))
        };
        let view = Self {
            storage_key: pickle.text(key)?,
            dtype: pickle.global(dtype)?.1,
            storage_offset: offset.unsigned()?,
            shape: pickle.dims(shape)?,
            strides: pickle.dims(strides)?,
            is_neg_or_conj: has_flag("neg") || has_flag("conj"),
        };
        (view.shape.len() == view.strides.len()).then_some(view)
    }
}
