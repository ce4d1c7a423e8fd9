//! Compiles the pieces that have to be C++.

fn main() {
    let files = ["src/torch_npu.cpp", "src/torch_options.cpp"];
    for file in files {
        println!("cargo::rerun-if-changed={file}");
    }
    cc::Build::new()
        .cpp(true)
        .std("c++11")
        .files(files)
        .compile("torch_glue");
}
