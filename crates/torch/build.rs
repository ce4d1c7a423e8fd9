//! Compiles the kernels' trampolines, and the bridge to torch_npu's C++ interface.

fn main() {
    println!("cargo::rerun-if-changed=src/npu/bridge.cpp");
    println!("cargo::rerun-if-changed=src/trampolines.cpp");
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .file("src/npu/bridge.cpp")
        .file("src/trampolines.cpp")
        .compile("ascend_ops_torch_npu");
}
