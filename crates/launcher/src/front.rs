//! A shared library that adds C functions to the emulator's: those of `--spec`, and those that only
//! fail by name. It is written without a compiler.
//!
//! It depends on the emulator's library, so a lookup of any other name goes on to that. Each of its
//! functions jumps through a table, which the emulator's `ascend_ops_bind` fills when it is loaded.

use std::path::Path;

use anyhow::{Result, ensure};

const BIND: &str = "ascend_ops_bind";
const IS_X86: bool = cfg!(target_arch = "x86_64");

/// The writable segment lies this far above its place in the file: the largest size of a page.
const DATA_SHIFT: u64 = 1 << 16;
/// An aarch64 instruction reaches 1 MiB.
const MAX_BYTES: u64 = (1 << 20) - DATA_SHIFT;

const HEADER_BYTES: u64 = 64;
const SEGMENT_BYTES: u64 = 56;
const SEGMENTS: u64 = 4;
const SECTION_BYTES: u64 = 64;
const SYMBOL_BYTES: u64 = 24;
const RELOCATION_BYTES: u64 = 24;
const DYNAMIC_BYTES: u64 = 11 * 16;
const START_BYTES: u64 = 24;
const JUMP_BYTES: u64 = 8;

// ELF's own numbers, by their names in `elf.h`.
const ET_DYN: u64 = 3;
const EM_X86_64: u64 = 62;
const EM_AARCH64: u64 = 183;
const PT_LOAD: u64 = 1;
const PT_DYNAMIC: u64 = 2;
const PT_GNU_STACK: u64 = 0x6474_e551;
const PF_X: u64 = 1;
const PF_W: u64 = 2;
const PF_R: u64 = 4;
const SHT_PROGBITS: u64 = 1;
const SHT_STRTAB: u64 = 3;
const SHT_DYNAMIC: u64 = 6;
const SHT_DYNSYM: u64 = 11;
const SHF_WRITE: u64 = 1;
const SHF_ALLOC: u64 = 2;
const SHF_EXECINSTR: u64 = 4;
const R_X86_64_GLOB_DAT: u64 = 6;
const R_AARCH64_GLOB_DAT: u64 = 1025;

/// The symbols of the functions follow the null one and that of [`BIND`].
const FIRST_FUNCTION: usize = 2;
/// Only a link editor reads these, after the null one.
const SECTIONS: [&str; 4] = [".dynsym", ".dynstr", ".text", ".dynamic"];
const STRINGS_SECTION: u64 = 2;
const TEXT_SECTION: u64 = 3;

/// The file. `emulator` is a full path.
pub(crate) fn library(emulator: &Path, functions: &[&str]) -> Result<Vec<u8>> {
    let strings = Strings::new(emulator, functions);
    let hash = hash_table(functions);
    let at = Offsets::new(functions.len() as u64, &hash, &strings);
    ensure!(
        at.sections <= MAX_BYTES,
        "the specs have too many C functions, or too long names"
    );
    let mut file = File::default();
    file.header(&at);
    file.segments(&at);
    file.0.extend(hash);
    file.symbols(&at, &strings);
    file.relocation(&at);
    file.0.extend(&strings.bytes);
    file.code(&at, &strings);
    file.dynamic(&at, &strings);
    file.sections(&at, &strings);
    Ok(file.0)
}

/// The one table of strings, and where each starts in it.
struct Strings {
    bytes: Vec<u8>,
    /// They follow each other, and an empty one follows them, as [`BIND`] wants.
    functions: Vec<u64>,
    bind: u64,
    emulator: u64,
    sections: [u64; 4],
}

impl Strings {
    fn new(emulator: &Path, functions: &[&str]) -> Self {
        let mut bytes = vec![0];
        let mut add = |text: &[u8]| {
            let start = bytes.len() as u64;
            bytes.extend(text.iter().chain(&[0]));
            start
        };
        let functions = functions.iter().map(|name| add(name.as_bytes())).collect();
        add(b"");
        Self {
            functions,
            bind: add(BIND.as_bytes()),
            emulator: add(emulator.as_os_str().as_encoded_bytes()),
            sections: SECTIONS.map(|name| add(name.as_bytes())),
            bytes,
        }
    }
}

/// Where each part starts in the file.
struct Offsets {
    hash: u64,
    symbols: u64,
    relocation: u64,
    strings: u64,
    /// The function that the loader calls, and then the jumps.
    text: u64,
    /// From here on the file is writable.
    dynamic: u64,
    /// The address of [`BIND`], and then the table of the jumps.
    bind: u64,
    sections: u64,
}

impl Offsets {
    fn new(functions: u64, hash_table: &[u8], names: &Strings) -> Self {
        let hash = HEADER_BYTES + SEGMENTS * SEGMENT_BYTES;
        let symbols = (hash + hash_table.len() as u64).next_multiple_of(8);
        let relocation = symbols + (FIRST_FUNCTION as u64 + functions) * SYMBOL_BYTES;
        let strings = relocation + RELOCATION_BYTES;
        let text = (strings + names.bytes.len() as u64).next_multiple_of(8);
        let dynamic = text + START_BYTES + functions * JUMP_BYTES;
        let bind = dynamic + DYNAMIC_BYTES;
        Self {
            hash,
            symbols,
            relocation,
            strings,
            text,
            dynamic,
            bind,
            sections: bind + 8 * (1 + functions),
        }
    }

    fn jump(&self, function: usize) -> u64 {
        self.text + START_BYTES + function as u64 * JUMP_BYTES
    }

    /// The address, not the place in the file.
    fn target(&self, function: usize) -> u64 {
        self.bind + DATA_SHIFT + 8 * (1 + function as u64)
    }
}

/// The System V table: the numbers of buckets and of symbols, the buckets, and the chains.
fn hash_table(functions: &[&str]) -> Vec<u8> {
    let hash = |name: &str| {
        name.bytes().fold(0_u32, |hash, byte| {
            let hash = (hash << 4).wrapping_add(byte.into());
            (hash ^ (hash >> 24 & 0xf0)) & 0x0fff_ffff
        })
    };
    let count = FIRST_FUNCTION + functions.len();
    let mut buckets = vec![0; count];
    let mut chains = vec![0; count];
    for (symbol, name) in (FIRST_FUNCTION..).zip(functions) {
        chains[symbol] = std::mem::replace(&mut buckets[hash(name) as usize % count], symbol);
    }
    let words = [count, count].into_iter().chain(buckets).chain(chains);
    words.flat_map(|word| (word as u32).to_le_bytes()).collect()
}

#[derive(Default)]
struct File(Vec<u8>);

impl File {
    /// Adds a record, whose fields have these sizes.
    fn put<const N: usize>(&mut self, sizes: [usize; N], fields: [u64; N]) {
        for (size, field) in sizes.into_iter().zip(fields) {
            self.0.extend(&field.to_le_bytes()[..size]);
        }
    }

    fn pad_to(&mut self, place: u64) {
        self.0.resize(place as usize, 0);
    }

    fn header(&mut self, at: &Offsets) {
        // 64 bits, little-endian, version 1.
        self.0.extend(b"\x7fELF\x02\x01\x01");
        self.pad_to(16);
        let machine = if IS_X86 { EM_X86_64 } else { EM_AARCH64 };
        self.put([2, 2, 4], [ET_DYN, machine, 1]);
        self.put([8, 8, 8, 4], [0, HEADER_BYTES, at.sections, 0]);
        self.put([2; 3], [HEADER_BYTES, SEGMENT_BYTES, SEGMENTS]);
        let sections = 1 + SECTIONS.len() as u64;
        self.put([2; 3], [SECTION_BYTES, sections, STRINGS_SECTION]);
    }

    fn segments(&mut self, at: &Offsets) {
        let executable = PF_R | PF_X;
        let writable = PF_R | PF_W;
        let mut segment = |kind, rights, start, shift, size, alignment| {
            self.put([4, 4], [kind, rights]);
            let address = start + shift;
            self.put([8; 6], [start, address, address, size, size, alignment]);
        };
        let data = at.sections - at.dynamic;
        segment(PT_LOAD, executable, 0, 0, at.dynamic, DATA_SHIFT);
        segment(PT_LOAD, writable, at.dynamic, DATA_SHIFT, data, DATA_SHIFT);
        segment(
            PT_DYNAMIC,
            writable,
            at.dynamic,
            DATA_SHIFT,
            DYNAMIC_BYTES,
            8,
        );
        // Without it, the loader would make the stack executable.
        segment(PT_GNU_STACK, writable, 0, 0, 0, 16);
    }

    fn symbols(&mut self, at: &Offsets, strings: &Strings) {
        const FIELDS: [usize; 5] = [4, 2, 2, 8, 8];
        const GLOBAL_FUNCTION: u64 = 0x12;
        self.pad_to(at.symbols + SYMBOL_BYTES);
        self.put(FIELDS, [strings.bind, GLOBAL_FUNCTION, 0, 0, 0]);
        for (function, &name) in strings.functions.iter().enumerate() {
            let jump = at.jump(function);
            self.put(
                FIELDS,
                [name, GLOBAL_FUNCTION, TEXT_SECTION, jump, JUMP_BYTES],
            );
        }
    }

    /// Has the loader store the address of [`BIND`], which is symbol 1.
    fn relocation(&mut self, at: &Offsets) {
        self.pad_to(at.relocation);
        let kind = if IS_X86 {
            R_X86_64_GLOB_DAT
        } else {
            R_AARCH64_GLOB_DAT
        };
        self.put([8, 4, 4, 8], [at.bind + DATA_SHIFT, kind, 1, 0]);
    }

    fn code(&mut self, at: &Offsets, strings: &Strings) {
        self.pad_to(at.text);
        self.load_address(0, at.target(0));
        self.load_address(1, at.strings + strings.functions.first().unwrap_or(&0));
        self.jump_through(at.bind + DATA_SHIFT);
        for function in 0..strings.functions.len() {
            self.pad_to(at.jump(function));
            self.jump_through(at.target(function));
        }
    }

    /// Puts an address in the register of the first or the second argument.
    fn load_address(&mut self, argument: usize, address: u64) {
        let distance = address.wrapping_sub(self.0.len() as u64);
        if IS_X86 {
            // lea rdi or rsi, [rip + distance]
            self.0.extend([0x48, 0x8d, [0x3d, 0x35][argument]]);
            self.put([4], [distance.wrapping_sub(7)]);
        } else {
            // adr x0 or x1, distance
            let offset = (distance & 3) << 29 | (distance >> 2 & 0x7ffff) << 5;
            self.put([4], [0x1000_0000 | offset | argument as u64]);
        }
    }

    /// Jumps to where the word at `address` points, and touches no argument.
    fn jump_through(&mut self, address: u64) {
        let distance = address - self.0.len() as u64;
        if IS_X86 {
            // jmp [rip + distance]
            self.put([2, 4], [0x25ff, distance - 6]);
        } else {
            // ldr x16, distance; br x16
            self.put([4, 4], [0x5800_0010 | distance >> 2 << 5, 0xd61f_0200]);
        }
    }

    fn dynamic(&mut self, at: &Offsets, strings: &Strings) {
        self.pad_to(at.dynamic);
        let entries: [[u64; 2]; DYNAMIC_BYTES as usize / 16] = [
            [1, strings.emulator],            // DT_NEEDED
            [4, at.hash],                     // DT_HASH
            [5, at.strings],                  // DT_STRTAB
            [6, at.symbols],                  // DT_SYMTAB
            [7, at.relocation],               // DT_RELA
            [8, RELOCATION_BYTES],            // DT_RELASZ
            [9, RELOCATION_BYTES],            // DT_RELAENT
            [10, strings.bytes.len() as u64], // DT_STRSZ
            [11, SYMBOL_BYTES],               // DT_SYMENT
            [12, at.text],                    // DT_INIT
            [0, 0],
        ];
        for entry in entries {
            self.put([8, 8], entry);
        }
    }

    fn sections(&mut self, at: &Offsets, strings: &Strings) {
        let executable = SHF_ALLOC | SHF_EXECINSTR;
        let writable = SHF_ALLOC | SHF_WRITE;
        let symbols = at.relocation - at.symbols;
        let names = strings.bytes.len() as u64;
        // For each: its type, its flags, its start, its size, and that of its entries.
        let sections = [
            (SHT_DYNSYM, SHF_ALLOC, at.symbols, symbols, SYMBOL_BYTES),
            (SHT_STRTAB, SHF_ALLOC, at.strings, names, 0),
            (SHT_PROGBITS, executable, at.text, at.dynamic - at.text, 0),
            (SHT_DYNAMIC, writable, at.dynamic, DYNAMIC_BYTES, 16),
        ];
        self.pad_to(at.sections + SECTION_BYTES);
        for (name, (kind, flags, start, size, entry)) in strings.sections.into_iter().zip(sections)
        {
            let address = start + if flags == writable { DATA_SHIFT } else { 0 };
            let link = if entry > 0 { STRINGS_SECTION } else { 0 };
            let first_global = u64::from(start == at.symbols);
            self.put(
                [4, 4, 8, 8, 8, 8],
                [name, kind, flags, address, start, size],
            );
            self.put([4, 4, 8, 8], [link, first_global, 8, entry]);
        }
    }
}
