//! Python's pickle format, protocols 2 to 5, read as data.
//!
//! Nothing is imported or called: a call is recorded with its arguments. Objects lie in one list
//! and refer to each other by number, so neither nesting nor cycles cause any recursion here.

use super::{MAX_DIMS, Problem, Section, require};

const MAX_BYTES: u64 = 256 << 20;
/// Enough for the metadata of a distributed checkpoint with a million shards.
const MAX_OBJECTS: usize = 1 << 24;

/// The bytes of a pickle.
pub(super) fn load(section: &Section) -> Result<Vec<u8>, Problem> {
    require!(
        section.length <= MAX_BYTES,
        "its pickle is larger than the limit of {MAX_BYTES} bytes"
    );
    section.head(MAX_BYTES)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Value {
    None,
    Bool(bool),
    Int(i64),
    /// A float, bytes or a huge integer, whose value nothing here needs.
    Scalar,
    Object(usize),
}

enum Object<'a> {
    Text(&'a str),
    /// A class, a function or a constant.
    Global {
        module: &'a str,
        name: &'a str,
    },
    /// A tuple, a list or a set.
    Sequence(Vec<Value>),
    /// Keys and values in turn.
    Dict(Vec<Value>),
    Call(Box<Call>),
    /// What the pickler stored elsewhere, by its id.
    Persistent(Value),
}

/// The result of a call that was not made.
pub(super) struct Call {
    pub function: Value,
    pub arguments: Value,
    /// What `__setstate__` would get.
    pub state: Value,
    /// Keys and values that were set on it, as on an `OrderedDict`.
    items: Vec<Value>,
}

pub(super) struct Pickle<'a> {
    objects: Vec<Object<'a>>,
    pub root: Value,
}

impl<'a> Pickle<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Problem> {
        require!(
            matches!(bytes, [opcode::PROTO, 2..=5, ..]),
            "it is not a pickle of protocol 2 to 5"
        );
        let mut unpickler = Unpickler {
            rest: bytes,
            pickle: Self {
                objects: Vec::new(),
                root: Value::None,
            },
            stack: Vec::new(),
            marks: Vec::new(),
            memo: Vec::new(),
        };
        match unpickler.run() {
            Ok(root) => Ok(Self {
                root,
                ..unpickler.pickle
            }),
            Err(problem) => {
                let position = bytes.len() - unpickler.rest.len();
                Err(format!("its pickle cannot be read at byte {position}: {problem}").into())
            }
        }
    }

    fn object(&self, value: Value) -> Option<&Object<'a>> {
        match value {
            Value::Object(index) => self.objects.get(index),
            _ => None,
        }
    }

    pub fn text(&self, value: Value) -> Option<&'a str> {
        match self.object(value)? {
            Object::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The module and the name.
    pub fn global(&self, value: Value) -> Option<(&'a str, &'a str)> {
        match self.object(value)? {
            Object::Global { module, name } => Some((module, name)),
            _ => None,
        }
    }

    pub fn call(&self, value: Value) -> Option<&Call> {
        match self.object(value)? {
            Object::Call(call) => Some(call),
            _ => None,
        }
    }

    pub fn persistent_id(&self, value: Value) -> Option<Value> {
        match self.object(value)? {
            Object::Persistent(id) => Some(*id),
            _ => None,
        }
    }

    pub fn sequence(&self, value: Value) -> Option<&[Value]> {
        match self.object(value)? {
            Object::Sequence(items) => Some(items),
            _ => None,
        }
    }

    /// The keys and values of a dict, or of an instance of a subclass.
    pub fn items(&self, value: Value) -> Option<&[[Value; 2]]> {
        let items = match self.object(value)? {
            Object::Dict(items) => items,
            Object::Call(call) => {
                let is_dict = matches!(self.global(call.function), Some((_, "OrderedDict")));
                (is_dict || !call.items.is_empty()).then_some(&call.items)?
            }
            _ => return None,
        };
        Some(items.as_chunks().0)
    }

    pub fn get(&self, dict: Value, key: &str) -> Option<Value> {
        let mut items = self.items(dict)?.iter();
        let [_, value] = items.rfind(|[name, _]| self.text(*name) == Some(key))?;
        Some(*value)
    }

    pub fn attribute(&self, instance: Value, name: &str) -> Option<Value> {
        self.get(self.call(instance)?.state, name)
    }

    /// A tuple of sizes, or a `torch.Size`.
    pub fn dims(&self, value: Value) -> Option<Vec<u64>> {
        let tuple = match self.call(value) {
            Some(size) => *self.sequence(size.arguments)?.first()?,
            None => value,
        };
        let items = self.sequence(tuple).filter(|all| all.len() <= MAX_DIMS)?;
        items.iter().map(|item| item.unsigned()).collect()
    }
}

impl Value {
    pub fn unsigned(self) -> Option<u64> {
        match self {
            Self::Int(number) => number.try_into().ok(),
            _ => None,
        }
    }
}

/// The names are those of Python's `pickletools`.
mod opcode {
    pub const MARK: u8 = b'(';
    pub const STOP: u8 = b'.';
    pub const POP: u8 = b'0';
    pub const POP_MARK: u8 = b'1';
    pub const BINBYTES: u8 = b'B';
    pub const SHORT_BINBYTES: u8 = b'C';
    pub const BINFLOAT: u8 = b'G';
    pub const BININT: u8 = b'J';
    pub const BININT1: u8 = b'K';
    pub const BININT2: u8 = b'M';
    pub const NONE: u8 = b'N';
    pub const BINPERSID: u8 = b'Q';
    pub const REDUCE: u8 = b'R';
    pub const BINUNICODE: u8 = b'X';
    pub const APPEND: u8 = b'a';
    pub const BUILD: u8 = b'b';
    pub const GLOBAL: u8 = b'c';
    pub const APPENDS: u8 = b'e';
    pub const BINGET: u8 = b'h';
    pub const LONG_BINGET: u8 = b'j';
    pub const BINPUT: u8 = b'q';
    pub const LONG_BINPUT: u8 = b'r';
    pub const SETITEM: u8 = b's';
    pub const TUPLE: u8 = b't';
    pub const SETITEMS: u8 = b'u';
    pub const EMPTY_TUPLE: u8 = b')';
    pub const EMPTY_LIST: u8 = b']';
    pub const EMPTY_DICT: u8 = b'}';
    pub const PROTO: u8 = 0x80;
    pub const NEWOBJ: u8 = 0x81;
    pub const TUPLE1: u8 = 0x85;
    pub const TUPLE3: u8 = 0x87;
    pub const NEWTRUE: u8 = 0x88;
    pub const NEWFALSE: u8 = 0x89;
    pub const LONG1: u8 = 0x8a;
    pub const LONG4: u8 = 0x8b;
    pub const SHORT_BINUNICODE: u8 = 0x8c;
    pub const EMPTY_SET: u8 = 0x8f;
    pub const ADDITEMS: u8 = 0x90;
    pub const FROZENSET: u8 = 0x91;
    pub const NEWOBJ_EX: u8 = 0x92;
    pub const STACK_GLOBAL: u8 = 0x93;
    pub const MEMOIZE: u8 = 0x94;
    pub const FRAME: u8 = 0x95;
    pub const BYTEARRAY8: u8 = 0x96;
}

struct Unpickler<'a> {
    rest: &'a [u8],
    pickle: Pickle<'a>,
    stack: Vec<Value>,
    /// The height of the stack at each open mark.
    marks: Vec<usize>,
    memo: Vec<Value>,
}

const UNDERFLOW: &str = "an instruction lacks its operands";

impl<'a> Unpickler<'a> {
    fn run(&mut self) -> Result<Value, Problem> {
        loop {
            match self.take(1)?[0] {
                opcode::STOP => return self.pop(),
                code => self.step(code)?,
            }
            let sizes = [
                self.pickle.objects.len(),
                self.stack.len(),
                self.marks.len(),
                self.memo.len(),
            ];
            require!(
                sizes.iter().all(|&size| size <= MAX_OBJECTS),
                "it has more than the limit of {MAX_OBJECTS} objects"
            );
        }
    }

    fn step(&mut self, code: u8) -> Result<(), Problem> {
        use opcode::*;
        match code {
            PROTO => _ = self.take(1)?,
            FRAME => _ = self.take(8)?,
            MARK => self.marks.push(self.stack.len()),
            POP => _ = self.pop()?,
            POP_MARK => _ = self.pop_to_mark()?,
            BINPUT => self.put(1)?,
            LONG_BINPUT => self.put(4)?,
            MEMOIZE => self.memo.push(self.top()?),
            APPEND => self.pop_many(1).and_then(|items| self.append(items))?,
            APPENDS | ADDITEMS => self.pop_to_mark().and_then(|items| self.append(items))?,
            SETITEM => self.pop_many(2).and_then(|items| self.set_items(items))?,
            SETITEMS => self.pop_to_mark().and_then(|items| self.set_items(items))?,
            BUILD => {
                let state = self.pop()?;
                if let Object::Call(call) = self.top_object()? {
                    call.state = state;
                }
            }
            _ => {
                let value = self.value(code)?;
                self.stack.push(value);
            }
        }
        Ok(())
    }

    /// Runs an instruction that pushes one value.
    fn value(&mut self, code: u8) -> Result<Value, Problem> {
        use opcode::*;
        Ok(match code {
            NONE => Value::None,
            NEWTRUE => Value::Bool(true),
            NEWFALSE => Value::Bool(false),
            BININT1 => Value::Int(self.number(1)? as i64),
            BININT2 => Value::Int(self.number(2)? as i64),
            BININT => signed(self.take(4)?),
            LONG1 => signed(self.counted(1)?),
            LONG4 => signed(self.counted(4)?),
            BINFLOAT => self.take(8).map(|_| Value::Scalar)?,
            SHORT_BINBYTES => self.counted(1).map(|_| Value::Scalar)?,
            BINBYTES => self.counted(4).map(|_| Value::Scalar)?,
            BYTEARRAY8 => self.counted(8).map(|_| Value::Scalar)?,
            BINGET => self.get(1)?,
            LONG_BINGET => self.get(4)?,
            _ => {
                let object = self.object(code)?;
                self.pickle.objects.push(object);
                Value::Object(self.pickle.objects.len() - 1)
            }
        })
    }

    /// Runs an instruction that makes one object.
    fn object(&mut self, code: u8) -> Result<Object<'a>, Problem> {
        use opcode::*;
        Ok(match code {
            SHORT_BINUNICODE => Object::Text(str::from_utf8(self.counted(1)?)?),
            BINUNICODE => Object::Text(str::from_utf8(self.counted(4)?)?),
            EMPTY_TUPLE | EMPTY_LIST | EMPTY_SET => Object::Sequence(Vec::new()),
            TUPLE1..=TUPLE3 => Object::Sequence(self.pop_many(usize::from(code - TUPLE1) + 1)?),
            TUPLE | FROZENSET => Object::Sequence(self.pop_to_mark()?),
            EMPTY_DICT => Object::Dict(Vec::new()),
            GLOBAL => Object::Global {
                module: self.line()?,
                name: self.line()?,
            },
            STACK_GLOBAL => {
                let name = self.pop_text()?;
                let module = self.pop_text()?;
                Object::Global { module, name }
            }
            REDUCE | NEWOBJ | NEWOBJ_EX => {
                let operands = self.pop_many(if code == NEWOBJ_EX { 3 } else { 2 })?;
                Object::Call(Box::new(Call {
                    function: operands[0],
                    arguments: operands[1],
                    state: Value::None,
                    items: Vec::new(),
                }))
            }
            BINPERSID => Object::Persistent(self.pop()?),
            _ => return Err(format!("the instruction {code:#04x} is not supported").into()),
        })
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8], Problem> {
        Ok(self.rest.split_off(..count).ok_or("it is truncated")?)
    }

    fn number(&mut self, width: usize) -> Result<usize, Problem> {
        let bytes = self.take(width)?.iter().rev();
        Ok(bytes.fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// Bytes that follow their count.
    fn counted(&mut self, width: usize) -> Result<&'a [u8], Problem> {
        let count = self.number(width)?;
        self.take(count)
    }

    fn line(&mut self) -> Result<&'a str, Problem> {
        let length = self.rest.iter().take_while(|&&byte| byte != b'\n').count();
        Ok(str::from_utf8(&self.take(length + 1)?[..length])?)
    }

    fn put(&mut self, width: usize) -> Result<(), Problem> {
        let index = self.number(width)?;
        require!(index <= self.memo.len(), "its memo has a gap");
        let value = self.top()?;
        match self.memo.get_mut(index) {
            Some(slot) => *slot = value,
            None => self.memo.push(value),
        }
        Ok(())
    }

    fn get(&mut self, width: usize) -> Result<Value, Problem> {
        let index = self.number(width)?;
        Ok(*self.memo.get(index).ok_or("it refers to no object")?)
    }

    fn top(&self) -> Result<Value, Problem> {
        Ok(*self.stack.last().ok_or(UNDERFLOW)?)
    }

    fn top_object(&mut self) -> Result<&mut Object<'a>, Problem> {
        match self.top()? {
            Value::Object(index) => Ok(&mut self.pickle.objects[index]),
            _ => Err("it changes a number".into()),
        }
    }

    fn pop(&mut self) -> Result<Value, Problem> {
        Ok(self.stack.pop().ok_or(UNDERFLOW)?)
    }

    fn pop_text(&mut self) -> Result<&'a str, Problem> {
        let value = self.pop()?;
        Ok(self.pickle.text(value).ok_or("a name is not text")?)
    }

    fn pop_many(&mut self, count: usize) -> Result<Vec<Value>, Problem> {
        let first = self.stack.len().checked_sub(count).ok_or(UNDERFLOW)?;
        Ok(self.stack.drain(first..).collect())
    }

    fn pop_to_mark(&mut self) -> Result<Vec<Value>, Problem> {
        let mark = self.marks.pop().ok_or(UNDERFLOW)?;
        self.pop_many(self.stack.len().checked_sub(mark).ok_or(UNDERFLOW)?)
    }

    fn append(&mut self, new: Vec<Value>) -> Result<(), Problem> {
        match self.top_object()? {
            Object::Sequence(items) => items.extend(new),
            // An instance of a subclass stays a call, and is reported as one.
            Object::Call(_) => {}
            _ => return Err("it appends to what is no list".into()),
        }
        Ok(())
    }

    fn set_items(&mut self, new: Vec<Value>) -> Result<(), Problem> {
        require!(new.len().is_multiple_of(2), "a key has no value");
        match self.top_object()? {
            Object::Dict(items) => items.extend(new),
            Object::Call(call) => call.items.extend(new),
            _ => return Err("it sets an item of what is no dict".into()),
        }
        Ok(())
    }
}

/// Little-endian two's complement.
fn signed(bytes: &[u8]) -> Value {
    if bytes.len() > 8 {
        return Value::Scalar;
    }
    let is_negative = bytes.last().is_some_and(|byte| byte & 0x80 != 0);
    let mut extended = [if is_negative { 0xff } else { 0 }; 8];
    extended[..bytes.len()].copy_from_slice(bytes);
    Value::Int(i64::from_le_bytes(extended))
}
