//! Compiles the bridge to torch_npu's C++ interface.

fn main() {
    println!("cargo::rerun-if-changed=src/npu/bridge.cpp");
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .file("src/npu/bridge.cpp")
        .compile("ascend_ops_torch_npu");
}
