"""The program that is recorded from a crate fails to compile after a break, and only then."""

import os
import subprocess

import pytest
import rust_client

CRATE = """
pub const LIMIT: usize = 8;
pub type Sizes = Vec<usize>;

#[derive(Clone, Debug)]
pub struct Open { pub rows: usize, pub sizes: Vec<u8> }

#[non_exhaustive]
pub struct Growing { pub seed: u64 }

pub struct Closed { data: Box<u8> }

impl Closed {
    pub const fn new(data: Box<u8>) -> Self { Self { data } }
    pub fn get(&self, _name: &str) -> &u8 { &self.data }
    pub fn each<T: Copy>(&self, _: T) -> impl Iterator<Item = u8> + Clone { 0..1 }
}

impl From<u8> for Closed { fn from(_: u8) -> Self { todo!() } }

pub enum Chip { A2, Other(String) }

#[non_exhaustive]
pub enum Error { Shape { rank: usize }, Empty }

pub trait Pool: Send { fn threads(&self) -> usize; fn idle(&self) {} }

pub mod ops { pub fn call(_x: &[f32]) -> Option<i64> { None } }

#[macro_export]
macro_rules! export { () => {} }

#[doc(hidden)]
pub fn generated() {}
"""


def compile_library(folder, name, source, *flags):
    (folder / f"{name}.rs").write_text(source)
    command = ["rustc", "--edition=2024", "--crate-type=lib", "--emit=metadata", "-Awarnings"]
    return subprocess.run([*command, *flags, f"{name}.rs"], cwd=folder, capture_output=True)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    (folder / "sample.rs").write_text(CRATE)
    subprocess.run(
        ["rustdoc", "--edition=2024", *rust_client.RUSTDOC_FLAGS, "sample.rs"],
        cwd=folder,
        env=os.environ | rust_client.RUSTDOC_ENVIRONMENT,
        check=True,
    )
    return rust_client.client([folder / "doc/sample.json"])


def errors_after(old, new, client, folder):
    assert old in CRATE
    later = compile_library(folder, "sample", CRATE.replace(old, new))
    assert later.returncode == 0, later.stderr.decode()
    compiled = compile_library(folder, "client", client, "--extern=sample=libsample.rmeta")
    return compiled.stderr.decode()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("pub fn call", "fn call"),
        ("pub mod ops", "pub mod operators"),
        ("#[macro_export]", ""),
        ("LIMIT: usize", "LIMIT: u32"),
        ("Vec<usize>", "Vec<u64>"),
        ("_x: &[f32]", "_x: &[f64]"),
        ("_x: &[f32]", "_x: &[f32], _y: bool"),
        ("_x: &[f32]", "_x: &'static [f32]"),
        ("Option<i64>", "Option<i32>"),
        ("pub fn call", "pub unsafe fn call"),
        ("const fn new", "fn new"),
        ("get(&self", "get(&mut self"),
        ("get(&self, _name: &str) -> &u8", "get<'a>(&'a self, _name: &'a str) -> &'a u8"),
        ("T: Copy", "T: Copy + Send"),
        ("Item = u8> + Clone", "Item = u8>"),
        ("pub rows", "rows"),
        ("pub seed: u64", "pub seed: u32"),
        ("pub rows: usize", "pub rows: usize, pub columns: usize"),
        ("pub struct Open", "#[non_exhaustive] pub struct Open"),
        ("A2, ", ""),
        ("A2, ", "A2, A3, "),
        ("Other(String)", "Other(Box<str>)"),
        (", Empty", ""),
        ("rank: usize", "rank: usize, most: usize"),
        ("Clone, Debug", "Clone"),
        ("u8> for Closed { fn from(_: u8)", "i8> for Closed { fn from(_: i8)"),
        ("pub seed: u64", "pub seed: u64, shared: std::rc::Rc<u8>"),
        ("fn idle(&self) {}", "fn idle(&self);"),
        ("fn idle(&self) {}", ""),
        ("fn idle(&self) {}", "fn idle(&self) {} fn run<T>(&self) {}"),
        ("Pool: Send", "Pool: Send + Sync"),
        ("pub trait", "pub unsafe trait"),
    ],
)
def test_a_break_is_caught(old, new, client, tmp_path):
    assert "error" in errors_after(old, new, client, tmp_path)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("pub type", "pub fn added() {} pub type"),
        ("pub seed: u64", "pub seed: u64, pub quick: bool"),
        (", Empty", ", Empty, Memory"),
        ("Clone, Debug", "Clone, Debug, Default"),
        ("fn idle(&self) {}", "fn idle(&self) {} fn stop(&self) {}"),
        ("_name: &str", "_name: impl AsRef<str>"),
        ("pub mod ops", "pub use moved as ops; pub mod moved"),
        ("pub fn generated() {}", "pub fn generated(_: u8) {}"),
    ],
)
def test_an_addition_a_move_or_a_hidden_change_passes(old, new, client, tmp_path):
    assert errors_after(old, new, client, tmp_path) == ""
