//! Compiles the one piece that has to be C++.

fn main() {
    println!("cargo::rerun-if-changed=src/torch_options.cpp");
    cc::Build::new()
        .cpp(true)
        .std("c++11")
        .file("src/torch_options.cpp")
        .compile("torch_options");
}
