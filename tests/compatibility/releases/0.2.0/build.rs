fn main() -> Result<(), ascend_ops_codegen::Error> {
    ascend_ops_codegen::Specs::read("op_specs")?.generate()
}
