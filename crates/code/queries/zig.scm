;; this: @This
;; this-module: @This
;; implicit-this
;; qualifier: const volatile allowzero comptime
;; unknown: anytype type undefined null anyopaque
;; nothing: void noreturn
;; unwraps: pop get getPtr getLast next
;; common: init deinit append appendSlice alloc free create destroy dupe put write writeAll print read close lock unlock reset

; A function that returns a struct is a generic type.
(function_declaration name: (_) @name body: (block (expression_statement (return_expression [(struct_declaration) (union_declaration) (enum_declaration)])))) @class
(function_declaration name: (_) @name (parameters) @parameters type: (error_union_type ok: (_) @type)) @function
(function_declaration name: (_) @name (parameters) @parameters type: (_) @type) @function
(test_declaration (string) @name) @test
(test_declaration "test" @name @spelled (identifier) @part (#set! joint " ")) @test
(test_declaration "test" @name . (block)) @test
(variable_declaration ["const" "var"] . (identifier) @name [(struct_declaration) (enum_declaration) (union_declaration) (opaque_declaration) (error_set_declaration)] .) @class
(enum_declaration (container_field name: (_) @name) @variant)
(error_set_declaration (identifier) @name @variant)
; A file is a struct too.
(source_file (container_field name: (_) @name type: (_)? @type) @variable)
(container_field name: (_) @name type: (_)? @type) @field
((source_file (variable_declaration ["const" "var"] . (identifier) @name type: (_)? @type "=" . (_) @value) @variable) (#not-match? @value "^@import\\("))
(struct_declaration (variable_declaration ["const" "var"] . (identifier) @name type: (_)? @type "=" . (_) @value) @variable)
(enum_declaration (variable_declaration ["const" "var"] . (identifier) @name type: (_)? @type "=" . (_) @value) @variable)
(union_declaration (variable_declaration ["const" "var"] . (identifier) @name type: (_)? @type "=" . (_) @value) @variable)

((builtin_function (builtin_identifier) @_import (arguments (string) @spelled)) (#eq? @_import "@import") (#match? @spelled "\\.zig") (#set! prefix "./"))
((source_file (variable_declaration "const" . (identifier) @as [
  (builtin_function (builtin_identifier) @_import (arguments (string) @source))
  (field_expression object: (builtin_function (builtin_identifier) @_import (arguments (string) @source)) member: (_) @name)]) @import)
  (#eq? @_import "@import"))
((source_file (variable_declaration "const" . (identifier) @name "=" . (field_expression object: (field_expression)) @value) @variable) (#match? @value "^@import\\("))

[(block) (for_statement) (for_expression) (if_statement) (if_expression) (while_statement) (while_expression) (switch_case) (catch_expression)] @scope
(parameter name: (_) @binding type: (_) @type)
(block (variable_declaration ["const" "var"] . (identifier) @binding type: (_)? @type "=" . (_) @value))
(for_statement . (_) @element (payload . (identifier) @binding))
(if_statement condition: (_) @value . (payload (identifier) @binding))
(if_expression condition: (_) @value . (payload (identifier) @binding))
(while_statement condition: (_) @value . (payload (identifier) @binding))
(payload (identifier) @binding)

((builtin_function (builtin_identifier) @_import (arguments (string) @source)) @require (#eq? @_import "@import"))
((source_file (variable_declaration (builtin_function (builtin_identifier) @_this) @path)) (#eq? @_this "@This"))
((builtin_function (builtin_identifier) @inner) @same (#eq? @inner "@This"))
((builtin_function (builtin_identifier) @_as (arguments . (_) @type)) @typed (#eq? @_as "@as"))
(call_expression function: (_) @callee) @call
(field_expression object: (_) @object member: (_) @member) @access
; `.red` is a member of whichever type is expected.
(field_expression !object "." @object member: (_) @member) @access
(struct_initializer . (_) @type) @typed
; The grammar reads `!a.b()` as `(!a).b()` and `*a.B` as `(*a).B`.
[(error_union_type ok: (_) @inner) (pointer_type (_) @inner .) (nullable_type (_) @inner .) (slice_type (_) @inner .)] @same
[(try_expression (_) @inner) (null_coercion_expression (_) @inner) (dereference_expression (_) @inner) (parenthesized_expression (_) @inner)] @same
(catch_expression . (_) @inner) @same
(unary_expression argument: (_) @inner) @same
(binary_expression left: (_) @inner operator: "orelse") @same
(index_expression object: (_) @inner) @unwrap

(struct_initializer . (_) @of (initializer_list (assignment_expression left: (field_expression !object member: (_) @key))))
(variable_declaration type: (_) @of (anonymous_struct_initializer (initializer_list (assignment_expression left: (field_expression !object member: (_) @key)))))
[(block_label (identifier) @key) (break_label (identifier) @key)]
(identifier) @use
