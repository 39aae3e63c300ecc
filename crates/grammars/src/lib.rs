//! The grammars. Each is a C library that is slow to compile; they compile side by side, and again
//! only when this list changes.

pub use tree_sitter_bash::LANGUAGE as BASH;
pub use tree_sitter_c::LANGUAGE as C;
pub use tree_sitter_c_sharp::LANGUAGE as C_SHARP;
pub use tree_sitter_cpp::LANGUAGE as CPP;
pub use tree_sitter_dart::LANGUAGE as DART;
pub use tree_sitter_elixir::LANGUAGE as ELIXIR;
pub use tree_sitter_go::LANGUAGE as GO;
pub use tree_sitter_hcl::LANGUAGE as HCL;
pub use tree_sitter_java::LANGUAGE as JAVA;
pub use tree_sitter_javascript::LANGUAGE as JAVASCRIPT;
pub use tree_sitter_kotlin_sg::LANGUAGE as KOTLIN;
pub use tree_sitter_lua::LANGUAGE as LUA;
pub use tree_sitter_objc::LANGUAGE as OBJECTIVE_C;
pub use tree_sitter_php::LANGUAGE_PHP as PHP;
pub use tree_sitter_python::LANGUAGE as PYTHON;
pub use tree_sitter_r::LANGUAGE as R;
pub use tree_sitter_ruby::LANGUAGE as RUBY;
pub use tree_sitter_rust::LANGUAGE as RUST;
pub use tree_sitter_scala::LANGUAGE as SCALA;
pub use tree_sitter_sequel::LANGUAGE as SQL;
pub use tree_sitter_swift::LANGUAGE as SWIFT;
pub use tree_sitter_typescript::{LANGUAGE_TSX as TSX, LANGUAGE_TYPESCRIPT as TYPESCRIPT};
pub use tree_sitter_zig::LANGUAGE as ZIG;
